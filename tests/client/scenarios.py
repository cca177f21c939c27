"""The Python twin of scenarios.c: runs the commands on standard input, and answers each with a line."""
import os
import re
import signal
import sys
import threading

import seqview

workers, reported, must_stop = [], [], threading.Event()


class Witness:
    """A label that notes whether it was read."""

    def __init__(self, text):
        self.text, self.was_read = text, False

    def __str__(self):
        self.was_read = True
        return self.text


def event(detail, has_category, text):
    label = Witness(text)
    seqview.report_event(detail, "a", "b", label, category=text if has_category else None)
    return int(label.was_read)


def work(name, count):
    done = 0
    while done < count and not must_stop.is_set():
        seqview.report_event(50, name, "sink", "n", str(done))
        done += 1
    reported.append(done)


def start(n_threads, count, _):
    workers.extend(threading.Thread(target=work, args=[f"t{n}", count]) for n in range(n_threads))
    for worker in workers:
        worker.start()
    return 0


def join(stops, *_):
    if stops:
        must_stop.set()
    while workers:
        workers.pop().join()
    return sum(reported)


def receive_in_thread(saved):
    seqview.put_tag("own")
    seqview.report_receive(50, "a", "b", "tagged receive", id=1)
    seqview.report_action(50, "b", "after tagged")
    seqview.report_receive(50, "a", "b", "plain receive", id=2)
    seqview.accept_token("remote", 3)
    seqview.report_receive(50, "a", "b", "remote receive", id=3)
    seqview.restore_tag(saved)
    seqview.report_action(50, "b", "restored", seqview.tag_token())


def tags(*_):
    seqview.put_tag("old")
    seqview.report_action(50, "a", "put", seqview.put_tag("request"))
    seqview.report_send(50, "a", "b", "plain send", id=2)
    seqview.spread_tag(True)
    seqview.report_send(100, "a", "b", "hidden send", id=1)
    thread = threading.Thread(target=receive_in_thread, args=[seqview.save_tag()])
    thread.start()
    thread.join()
    return 0


def relay_token(message_id, _, token):
    seqview.accept_token(token, message_id)
    seqview.report_receive(50, "a", "b", "relay", seqview.tag_token(), id=message_id)
    return 0


COMMANDS = {
    "event": event, "start": start, "join": join, "tags": tags, "relay_token": relay_token,
    "flush": lambda *_: seqview.flush(),
    "dump": lambda *_: seqview.dump(),
    "detail": lambda level, *_: seqview.set_detail(level),
    "enable": lambda *args: seqview.enable_categories(args[2]),
    "disable": lambda *args: seqview.disable_categories(args[2]),
    "set": lambda *args: seqview.set_categories(args[2]),
    "hand_over": lambda *args: seqview.hand_over(args[2]),
}


def main():
    # Python ignores this signal, which would hide a write that raises it.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    for line in sys.stdin:
        name, first, second, text = re.fullmatch(r"(\w+)( -?\d+)?( \d+)? ?(.*)\n?", line).groups()
        answer = COMMANDS[name](int(first or 0), int(second or 0), text)
        os.write(1, b"%d\n" % (list(seqview.Result).index(answer) if type(answer) is not int else answer))


if __name__ == "__main__":
    main()
