#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""sockets.py FUNCTION [ARGUMENT...]: both ends of the tests of sockets.

Prints what the function returns, or the name of its error."""

import errno
import os
import socket
import sys
import threading
from socket import AF_INET6, AF_UNIX


def attempt(function, *arguments):
    try:
        return function(*arguments)
    except OSError as error:
        return errno.errorcode.get(error.errno, repr(error))


def background(function, *arguments):
    threading.Thread(target=function, args=arguments, daemon=True).start()


def line(peer):
    with peer, peer.makefile() as stream:
        return stream.readline().strip()


def blocking(host, port):
    return line(socket.create_connection((host, port)))


def timeout(host, port):
    return line(socket.create_connection((host, port), 30))


def asynchronous(host, port):
    import asyncio

    async def main():
        family = socket.AF_INET  # with several addresses, asyncio drops the error's number
        reader, _ = await asyncio.open_connection(host, port, family=family)
        return (await reader.readline()).decode().strip()

    return asyncio.run(main())


def threads(host, port, count=20, function=blocking):
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(count) as pool:
        return " ".join(set(pool.map(lambda _: attempt(function, host, port), range(count))))


def half_close(host, port):
    with socket.create_connection((host, port)) as peer, peer.makefile() as stream:
        first = stream.readline().strip()
        peer.sendall(bytes(100_000))
        peer.shutdown(socket.SHUT_WR)
        return f"{first} {stream.read().strip()}"


def crowd(host, port):
    return threads(host, port, 200, half_close)


def from_same_port(host, port):
    """The kernel may pick this source port by itself, and the socket would then meet itself."""
    return line(socket.create_connection((host, port), 10, (host, int(port))))


def greet(peer, word):
    with peer:
        peer.sendall(word.encode() + b"\n")
        peer.sendall(b"%d\n" % sum(map(len, iter(lambda: peer.recv(65536), b""))))


def accept_all(listener, word):
    while True:
        background(attempt, greet, listener.accept()[0], word)


def tcp_listener(host, port):
    family = AF_INET6 if ":" in host else socket.AF_INET
    return socket.create_server((host, int(port)), family=family, backlog=512)


def unix_listener(path, backlog=512):
    listener = socket.socket(AF_UNIX)
    listener.bind(path.replace("@", "\0"))
    listener.listen(backlog)
    return listener


def serve(word, *addresses):
    """Serves each HOST,PORT or path until the input ends."""
    for address in addresses:
        listener = tcp_listener(*address.split(",")) if "," in address else unix_listener(address)
        background(accept_all, listener, word)
    print("ready", flush=True)
    return sys.stdin.read()


def send_and_exit(port, size):
    listener = tcp_listener("127.0.0.1", port)
    print("ready", flush=True)
    listener.accept()[0].sendall(bytes(int(size)))
    os._exit(0)


def count_bytes(port):
    import time

    peer = socket.create_connection(("127.0.0.1", port))
    return sum(time.sleep(0.002) or len(part) for part in iter(lambda: peer.recv(32768), b""))


def own_tcp(port):
    background(accept_all, tcp_listener("127.0.0.1", port), "inside")
    return blocking("localhost", port)


def unix_line(path):
    peer = socket.socket(AF_UNIX)
    peer.connect(path.replace("@", "\0"))
    return line(peer)


def unix(*paths):
    return " ".join(attempt(unix_line, path) for path in paths)


def own_unix(path):
    background(accept_all, unix_listener(path), "inside")
    return unix(path)


def full_queue(kind):
    """Others go on while a connect() waits for room, and it ends once there is some."""
    listener = socket.socket(AF_UNIX if kind == "unix" else socket.AF_INET)
    listener.bind("queue" if kind == "unix" else ("127.0.0.1", 0))
    listener.listen(0)
    first, second = socket.socket(listener.family), socket.socket(listener.family)
    first.connect(listener.getsockname())
    waiter = threading.Thread(target=second.connect, args=[listener.getsockname()])
    waiter.start()
    answers = {blocking("allowed.test", 7) for _ in range(20)}
    waited = waiter.is_alive()
    listener.accept()
    waiter.join()
    return f"{answers.pop()} {waited} {second.getpeername() == listener.getsockname()}"


def swapped_link(allowed, denied):
    def swap():
        while True:
            for target in allowed, denied:
                os.symlink(target, "next")
                os.rename("next", "link")

    os.symlink(allowed, "link")
    background(swap)
    seen = []
    while len(seen) < 500 or len(set(seen)) < 2:
        seen.append(unix("link"))
    return " ".join(sorted(set(seen)))


def swapped_bind(path):
    """Moves the host's socket onto a name just as that is bound."""
    if os.fork() == 0:
        while True:
            attempt(os.link, path, "spare")
            attempt(os.rename, "spare", "name")
            attempt(os.unlink, "name")
    for _ in range(3000):
        with socket.socket(AF_UNIX) as own:
            attempt(own.bind, "name")
    return unix(path)


def processes():
    import multiprocessing

    context = multiprocessing.get_context("forkserver")
    with context.Pool(1) as pool, context.Manager() as manager:
        return manager.list(pool.map(abs, [-1, -2]))[:]


def look_up():
    """Asks the resolver for a name, and then a server by its address, in each way."""
    query = b"\0\1\1\0\0\1\0\0\0\0\0\0\6secret\4test\0\0\1\0\1"
    server = ("192.0.2.53", 53)
    with socket.socket(type=socket.SOCK_DGRAM) as peer:
        unconnected = attempt(peer.sendto, query, server)
        peer.connect(server)
        peer.send(query)
        connected = socket.inet_ntoa(peer.recv(512)[-4:])
    by_tcp = attempt(blocking, *server)
    return f"{socket.gethostbyname('secret.test')} {connected} {unconnected} {by_tcp}"


if __name__ == "__main__":
    print(attempt(globals()[sys.argv[1]], *sys.argv[2:]))
