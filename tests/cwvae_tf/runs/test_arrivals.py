"""`generate` can be kept open: it answers each line of standard input as it arrives."""

import json
import signal
import subprocess
import threading

import pytest

from cwvae_tf.runs.arrivals import as_they_arrive
from tests.helpers import command_line, hear_ctrl_c


def test_a_batch_is_what_has_arrived_and_an_error_comes_after_what_preceded_it():
    answered = threading.Event()

    def lines():
        yield "first"
        assert answered.wait(60)
        yield from range(25)
        raise ValueError("a bad line")

    batches, rest = as_they_arrive(lines(), most=4), []
    assert next(batches) == ["first"]
    answered.set()
    with pytest.raises(ValueError, match="a bad line"):
        rest.extend(batches)
    assert [item for batch in rest for item in batch] == list(range(25))
    assert max(map(len, rest)) <= 5
    assert list(as_they_arrive([])) == []


def test_each_line_is_answered_while_the_input_is_still_open_and_ctrl_c_is_one_line():
    line, pipe = command_line("cwvae_tf.generate", "descript", "--json", "-n", 2), subprocess.PIPE
    with subprocess.Popen(line, stdin=pipe, stdout=pipe, stderr=pipe, text=True, preexec_fn=hear_ctrl_c) as process:
        (watchdog := threading.Timer(300, process.kill)).start()
        try:
            for event in ("bake the cake", "board the bus"):
                print(event, file=process.stdin, flush=True)
                answer = json.loads(process.stdout.readline())
                assert (answer["event"], len(answer["outputs"])) == (event, 2)
            process.send_signal(signal.SIGINT)
            assert process.wait() > 0
            assert len(process.stderr.read().strip().splitlines()) == 1
        finally:
            watchdog.cancel()
            process.kill()
