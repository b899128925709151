"""`connect()`: the clients that a lesson uses, for whoever the settings name."""

import copy
import re
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import httpx
import openai

from ..errors import SetupError, explainers
from ..practice import STAND_IN
from ..practice.server import Request, Response, async_twin, local_http, local_openai, mount
from . import clients, failures
from .presets import FEATURES
from .probe import probe
from .settings import Settings, load_settings

DATA_LABELS = {"sample": "offline samples; star counts are made up", "live": "live PyPI and GitHub"}


@dataclass(frozen=True, repr=False)
class Course:
    provider: str
    model: str
    data: str
    label: str
    client: openai.OpenAI
    pypi: httpx.Client
    github: httpx.Client
    features: tuple[str, ...]
    thinking_on: dict[str, Any] = field(default_factory=dict)
    thinking_off: dict[str, Any] = field(default_factory=dict)
    strict_url: str | None = None
    _direct: Settings | None = None  # set if `client` talks straight to a provider, and not to a server in this process

    @cached_property
    def async_client(self) -> openai.AsyncOpenAI:
        if self._direct is None:
            return async_twin(self.client)
        return clients.async_model_client(self._direct).with_options(base_url=self.client.base_url)

    def supports(self, feature: str) -> bool:
        if feature not in FEATURES:
            raise ValueError(f"{feature!r} is not a feature. Ask for one of: {', '.join(FEATURES)}.")
        return feature in self.features

    def thinking(self, on: bool) -> dict[str, Any]:
        """This provider's request keywords for thinking on or off. A model without thinking stays off."""
        return copy.deepcopy(self.thinking_on if on and self.supports("thinking") else self.thinking_off)

    def with_feature(self, feature: str) -> Course:
        """This course if its provider has the feature, and otherwise the stand-in or a recording. Says which."""
        if feature == "raw_text" and not self.supports(feature):  # the stand-in reads no prompt, so it has none to show
            from .recording import SHIPPED

            way_out = "run `toolcourse setup` and choose local, which can answer anything"
            replayed = _replay(SHIPPED.with_name("inside_the_model.json"), way_out=way_out)
            print(f"Answering here: {replayed.label}.")
            return replayed
        if not self.supports(feature):
            print(f"{self.model} ({self.provider}) is not known to support {feature}. Answering here: {STAND_IN}.")
            return open_course(Settings())
        print(f"Answering here: {self.label}.")
        if feature == "strict" and self.strict_url:
            return replace(self, client=self.client.with_options(base_url=self.strict_url))
        return self

    def __repr__(self) -> str:
        return f"<Course: {self.label}>"


def connect(provider: str | None = None) -> Course:
    """Connect to the provider that the settings name, and say who it is. `connect("practice")` ignores all settings."""
    course = open_course(load_settings(provider))
    failures.show_failures_briefly()
    print(f"Answering: {course.label}.\nTool data: {DATA_LABELS.get(course.data, course.data)}.")
    return course


@cache
def _practice_url() -> str:
    def app(request: Request) -> Response:
        from ..practice.provider import practice_app  # loaded on first use, to keep the first cell quick

        return practice_app()(request)

    return mount(app)


def open_course(settings: Settings) -> Course:
    if settings.recording:
        return _replay(settings.recording)
    preset = settings.preset
    if preset.is_run_by_us:
        from .local.client import started

        settings = started(settings)
    if preset.is_live:
        client = clients.model_client(settings)
        explainers[settings.base_url] = partial(failures.provider_failure, settings=settings)
        found = probe(settings, client)
        features, label = found.features, f"{settings.model} ({settings.provider}), a live model"
        if found.is_the_stand_in:
            label = f"{STAND_IN}, through `toolcourse serve`"
    else:
        client, features, label = local_openai(_practice_url()), preset.features, STAND_IN

    if settings.data == "sample":
        pypi, github = _services(_practice_url())
    else:
        pypi, github = clients.live_pypi(settings), clients.live_github()
        _explain_services(pypi, github)
    course = Course(settings.provider, settings.model, settings.data, label, client, pypi, github, features)
    if preset.is_live:
        course = replace(course, _direct=settings)
    if re.match(preset.switchable_models, settings.model):
        course = replace(course, thinking_on=preset.thinking_on, thinking_off=preset.thinking_off)
    if preset.strict_path:
        course = replace(course, strict_url=settings.base_url + preset.strict_path)
    return _recorded_to(settings.record_to, course, settings) if settings.record_to else course


def _services(url: str) -> tuple[httpx.Client, httpx.Client]:
    return local_http(url + "/pypi"), local_http(url + "/github")


def _explain_services(pypi: httpx.Client, github: httpx.Client) -> None:
    for service, client in (("PyPI", pypi), ("GitHub", github)):
        explainers[str(client.base_url)] = partial(failures.service_failure, service=service)


def _replay(path: Path, way_out: str = "set TOOLCOURSE_PROVIDER to practice or to a live provider") -> Course:
    from .recording import Recording  # few sessions need it

    recording = Recording.load(path)
    about, url = recording.about, mount(partial(recording.replay, way_out=way_out))
    explainers[url] = failures.replay_failure
    data = DATA_LABELS["sample"]
    if about["data"] != "sample":
        data = f"as recorded from {DATA_LABELS['live']}. What wasn't recorded comes from {data}"
    course = Course(
        "replay", about["model"], data, recording.label, local_openai(url), *_services(url), tuple(about["features"])
    )
    return replace(
        course, thinking_on=about["thinking_on"], thinking_off=about["thinking_off"], strict_url=url + "/strict"
    )


def _recorded_to(path: Path, course: Course, settings: Settings) -> Course:
    """The same course, with each client sent through a relay that keeps what passes."""
    from .recorder import Recorder
    from .recording_file import RecordingFile

    if not settings.is_live:
        raise SetupError(
            "TOOLCOURSE_RECORD_TO is set, but the stand-in needs no recording. Remove that setting, "
            "or choose a live provider with `toolcourse setup`."
        )
    described = ("provider", "model", "data", "features", "thinking_on", "thinking_off")
    about = {name: getattr(course, name) for name in described} | {"stand_in": course.label.startswith(STAND_IN)}
    key = {"Authorization": f"Bearer {settings.key or 'none'}"}
    services = {"/pypi": course.pypi, "/github": course.github}
    for prefix, address in (("/v1", settings.base_url), ("/strict", course.strict_url or settings.base_url)):
        services[prefix] = clients.http_client(address, key, timeout=600)
        clients.keep_aimed(services[prefix], settings)
    url = mount(Recorder(RecordingFile(path, about), services, settings))

    pypi, github = _services(url)
    explainers[url] = partial(failures.provider_failure, settings=settings)
    if settings.data == "live":
        _explain_services(pypi, github)
    client = local_openai(url).with_options(max_retries=course.client.max_retries)
    label = f"{course.label}, being recorded to {path.name}"
    return replace(
        course, label=label, client=client, pypi=pypi, github=github, strict_url=url + "/strict", _direct=None
    )
