"""`connect()`: the clients that a lesson uses, for whoever the settings name."""

import copy
import datetime
import re
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import httpx
import openai

from ..errors import SetupError
from ..practice.server import Request, Response, local_http, local_openai, mount
from . import live
from .presets import FEATURES, PRESETS
from .settings import Settings, load_settings

STAND_IN = "the stand-in (a few rules, not a language model)"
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

    def supports(self, feature: str) -> bool:
        if feature not in FEATURES:
            raise ValueError(f"{feature!r} is not a feature. Ask for one of: {', '.join(FEATURES)}.")
        return feature in self.features

    def thinking(self, on: bool) -> dict[str, Any]:
        """This provider's request keywords for thinking on or off. A model without thinking stays off."""
        return copy.deepcopy(self.thinking_on if on and self.supports("thinking") else self.thinking_off)

    def with_feature(self, feature: str) -> "Course":
        """This course if its provider has the feature, and otherwise the stand-in. Says which."""
        if not self.supports(feature):
            print(f"{self.model} ({self.provider}) is not known to support {feature}. Answering here: {STAND_IN}.")
            return open_course(Settings())
        print(f"Answering: {self.label}.")
        if feature == "strict" and self.strict_url:
            return replace(self, client=self.client.with_options(base_url=self.strict_url))
        return self

    def __repr__(self) -> str:
        return f"<Course: {self.label}>"


def connect(provider: str | None = None) -> Course:
    """Connect to the provider that the settings name, and say who it is. `connect("practice")` ignores all settings."""
    course = open_course(load_settings(provider))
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
    preset = PRESETS[settings.provider]
    if settings.provider == "practice":
        client, features, label = local_openai(_practice_url()), preset.features, STAND_IN
    else:
        client = live.model_client(settings)
        features, label = live.find_features(settings, client), f"{settings.model} ({settings.provider}), a live model"
    if settings.data == "sample":
        pypi, github = _services(_practice_url())
    else:
        pypi, github = live.live_pypi(settings), live.live_github()
    switches = (
        (preset.thinking_on, preset.thinking_off) if re.match(preset.switchable_models, settings.model) else ({}, {})
    )
    strict_url = preset.strict_path and settings.base_url + preset.strict_path
    course = Course(
        settings.provider, settings.model, settings.data, label, client, pypi, github, features, *switches, strict_url
    )
    return _recorded_to(settings.record_to, course, settings) if settings.record_to else course


def _services(url: str) -> tuple[httpx.Client, httpx.Client]:
    return local_http(url + "/pypi"), local_http(url + "/github")


def _load(path: Path) -> Any:
    from .recording import Recording

    try:
        return Recording.load(path)
    except ValueError as error:
        raise SetupError(str(error)) from None


def _replay(path: Path) -> Course:
    recording = _load(path)
    about, url = recording.about, mount(recording.replay)
    data = f"as recorded, from {DATA_LABELS.get(about['data'])}"
    clients = local_openai(url), *_services(url)
    switches = about["thinking_on"], about["thinking_off"]
    return Course(
        "replay", about["model"], data, recording.label, *clients, tuple(about["features"]), *switches, url + "/strict"
    )


def _recorded_to(path: Path, course: Course, settings: Settings) -> Course:
    from .recording import Recording

    if course.provider == "practice":
        raise SetupError("The stand-in needs no recording. Choose a live provider with `toolcourse setup` first.")
    if not path.parent.is_dir():
        raise SetupError(f"There is no folder to hold the recording {path.name}. Make it, or choose another path.")
    about = {
        name: getattr(course, name) for name in ("provider", "model", "data", "features", "thinking_on", "thinking_off")
    }
    recording = _load(path) if path.exists() else Recording(path, about | {"date": str(datetime.date.today())}, [])
    if any(recording.about[name] != about[name] for name in ("provider", "model", "data")):
        raise SetupError(
            f"{path.name} is {recording.label}, on {recording.about['data']} data. Record to another file."
        )
    key = {"Authorization": f"Bearer {settings.key or 'none'}"}
    services = {"/pypi": course.pypi, "/github": course.github}
    for prefix, address in (("/v1", settings.base_url), ("/strict", course.strict_url or settings.base_url)):
        services[prefix] = live.http_client(address, key, timeout=600)
    url = mount(recording.recorder(services, settings.key))
    pypi, github = _services(url)
    label = f"{course.label}, being recorded to {path.name}"
    return replace(course, label=label, client=local_openai(url), pypi=pypi, github=github, strict_url=url + "/strict")
