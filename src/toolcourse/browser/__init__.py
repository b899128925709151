"""All that differs when the course runs in a browser, where Python has no sockets, threads or processes.

The website's kernel loads this as an IPython extension. Nothing else imports it.
"""

from typing import Any

from . import network, notices, output_limit, plain_http, threads, time_limits


def load_ipython_extension(shell: Any) -> None:
    shell.Completer.use_jedi = False  # the site leaves it out, since it is large
    plain_http.install(shell)
    network.install()
    threads.install()
    time_limits.install(shell)
    notices.install(shell)
    output_limit.install(shell)
