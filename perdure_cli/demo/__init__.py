"""`perdure demo`: a real job on the real stack, with a scripted model."""


def demo() -> None:
    """Watch a job get sent back by its check and outlive its worker. Needs no key, and leaves nothing behind."""
    from perdure_cli.demo.show import run_show

    run_show()
