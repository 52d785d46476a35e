"""The first process of a sandbox: it starts commands, reports how they exit, and takes them all with it.

Its standard input is a socket to the runner. A request is one byte and some descriptors, the first of them a socket
for the answer. As process 1, and not dumpable, it can be neither signalled nor traced by what it starts.
"""

import _signal as signal  # type: ignore[import-not-found]  # `signal` and `socket` would double the time to start.
import _socket
import ctypes
import marshal
import os
import select

PR_SET_DUMPABLE, PR_SET_CHILD_SUBREAPER = 4, 36
# The command comes through a descriptor: an argument is limited to 128 KB, and `pkill -f` would match it.
SHELL = ["bash", "-c", "IFS= read -rd '' -u 3 BASH_EXECUTION_STRING; exec 3<&-; eval \"$BASH_EXECUTION_STRING\""]


def main() -> None:
    prctl = ctypes.CDLL(None).prctl
    prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)
    prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    woken, wake = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    runner = _socket.socket(fileno=0)
    runner.send(b"+")
    answers: dict[int, int] = {}
    while True:
        ready, _, _ = select.select([0, woken], [], [])
        if woken in ready:
            os.read(woken, 4096)
        busy = reap(answers)
        if 0 in ready:
            verb, rights, _, _ = runner.recvmsg(1, _socket.CMSG_SPACE(16), _socket.MSG_CMSG_CLOEXEC)
            if not verb:
                return
            answer, *files = memoryview(rights[0][2]).cast("i")
            if verb == b"?":
                tell(answer, int(busy))
            elif pid := spawn(answer, *files):
                answers[pid] = answer


def spawn(answer: int, stdin: int, output: int, script: int) -> int | None:
    try:
        with os.fdopen(answer, "rb", closefd=False) as request:
            env = marshal.loads(request.read())
        wiring = [(os.POSIX_SPAWN_DUP2, file, to) for to, file in enumerate((stdin, output, output, script))]
        defaults = (signal.SIGPIPE, signal.SIGXFSZ, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
        return os.posix_spawnp("bash", SHELL, env, file_actions=wiring, setsid=True, setsigdef=defaults, setsigmask=())
    except (OSError, ValueError) as error:
        os.write(output, f"bash could not start: {error}\n".encode())
        tell(answer, 126)
        return None
    finally:
        for file in (stdin, output, script):
            os.close(file)


def reap(answers: dict[int, int]) -> bool:
    """Report the commands that have exited. True if any process is left."""
    try:
        while (child := os.waitpid(-1, os.WNOHANG))[0]:
            if child[0] in answers:
                code = os.waitstatus_to_exitcode(child[1])
                tell(answers.pop(child[0]), code if code >= 0 else 128 - code)
    except ChildProcessError:
        return False
    return True


def tell(answer: int, number: int) -> None:
    try:
        os.write(answer, bytes([number]))
    except BrokenPipeError:
        pass
    finally:
        os.close(answer)


def kill_descendants() -> None:
    """What the kernel does by itself in a sandbox. Orphans come to this process, a generation at a time."""
    while reap({}):
        for pid in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208
            try:
                with open(f"/proc/{pid}/stat", "rb") as status:  # noqa: PTH123
                    if int(status.read().rpartition(b")")[2].split()[1]) == os.getpid():
                        os.kill(int(pid), signal.SIGKILL)
            except (OSError, IndexError):
                continue
        select.select([], [], [], 0.002)


if __name__ == "__main__":
    try:
        main()
    finally:
        if os.getpid() != 1:
            kill_descendants()
    os._exit(0)
