"""A signal may land anywhere, and the run must still end in order."""

INTERRUPTED_BETWEEN_LINES = """
    import signal

    def receive():
        signal.raise_signal(signal.SIGINT)

    def test_interrupted():
        # As at the jump that ends a loop. Each such byte leaves eight instructions without a line.
        receive.__code__ = receive.__code__.replace(co_linetable=b"\\xff" * 20)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        receive()
"""


def test_an_interrupt_at_an_instruction_without_a_line_keeps_the_results(project):
    project.write("first.aite", 'test "First"\nstep "S"\nset a "1"\nverify "${a}" equals:1\n')
    project.write("test_second.py", INTERRUPTED_BETWEEN_LINES)
    outcome = project.pytest()
    assert (outcome.code, "Traceback" in outcome.output) == (2, False), outcome.output
    assert (outcome.run["interrupted"], [test["status"] for test in outcome.run["tests"]]) == (True, ["passed"])
