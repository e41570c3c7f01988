"""One run of a command: its fields, its way to the server and its way to print."""

from herdr.client import Client, HerdrError, jsonlines
lazy from herdr.cli.options import Options
lazy from herdr.cli.table.shapes import Command
lazy from herdr.client.jsonlines import Json
lazy from herdr.keeper.launch import check_server, why_failing


def print_json(value: object) -> None:
    print(jsonlines.dumps(value))


class Call:
    """What a command's function receives first. It returns its exit status, or None for 0.

    A function reports trouble by raising `Usage`, `Failure` or `HerdrError`.
    """

    def __init__(self, command: Command, params: Json, options: Options) -> None:
        self.command = command
        self.params = params
        self.options = options
        self.paths = options.paths()
        self.client = Client(self.paths)
        self._silences = 0

    def ping(self) -> Json:
        """The server's identity. If it is slow to come, the keeper checks for a hung server."""
        return self.client.ping(self._ask_keeper)

    def request(self, method: str, params: Json, request_id: str | None = None) -> Json:
        """The result of any method, under the command's request id unless given another."""
        result: Json = self._reply(method, params, request_id)["result"]
        return result

    def ask(self, **changes: object) -> Json:
        """The result of the command's own method, called with `params` and `changes`."""
        return self.request(self.command["method"], self.params | changes)

    def send(self, **changes: object) -> None:
        """Call the command's own method and print the reply by the command's output rule."""
        self._print(self._reply(self.command["method"], self.params | changes, None))

    def print_result(self, result: Json) -> None:
        """Print `result` as if the command's method had answered with it."""
        self._print({"id": self.command["request_id"], "result": result})

    def _reply(self, method: str, params: Json, request_id: str | None) -> Json:
        # Herdr's CLI pings before every request, and servers that stand in for Herdr expect it.
        self.ping()
        request_id = request_id or self.command["request_id"]
        return self.client.request(method, params, request_id, self._watch_server)

    def _watch_server(self) -> None:
        """Silence is usual during a wait, so the keeper is asked ever more rarely."""
        self._silences += 1
        if self._silences.bit_count() == 1:
            check_server(self.paths)

    def _ask_keeper(self) -> None:
        if reason := why_failing(self.paths):
            raise HerdrError("server_unavailable", reason)

    def _print(self, envelope: Json) -> None:
        if self.command["output"] == "raw":
            print(envelope["result"]["read"]["text"], end="")
        elif self.command["output"] != "silent":
            print_json(envelope)
