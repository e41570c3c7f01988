from herdr.terminal.emulator import Terminal
from herdr.terminal.style import to_text


def showing(output, cols=10, rows=4, **options):
    terminal = Terminal(cols, rows, **options)
    terminal.feed(output.encode())
    return terminal


def texts(terminal, offset=0):
    return [to_text(line).rstrip(" ") for line in terminal.viewport(offset)]


def numbered(start, stop):
    return "".join(f"line {number}\r\n" for number in range(start, stop))
