import logging
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from speechner.cli import main

# The deadline and that health check read the clock, and would fail on a busy machine.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=100,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """Real data and recorded outputs of the reference tools, which the repository does not hold."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the ../shared folder of real data")
    return folder


@pytest.fixture(scope="session")
def cli():
    """Run a command in this process, and check its exit status. A traceback fails the test."""

    def run(*arguments, status=0, stdin=None):
        result = CliRunner().invoke(
            main, [str(item) for item in arguments], input=stdin, catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def logged(caplog, monkeypatch):
    """The messages logged so far from a level up, whatever an earlier command did to the logger."""
    logger = logging.getLogger("speechner")
    monkeypatch.setattr(logger, "handlers", [caplog.handler])
    monkeypatch.setattr(logger, "propagate", False)
    caplog.set_level(logging.INFO, "speechner")
    return lambda level=logging.WARNING: [
        record.getMessage()
        for record in caplog.records
        if record.levelno >= level and record.name.startswith("speechner")
    ]


@pytest.fixture(scope="session")
def tone_corpus(tmp_path_factory):
    from tones import write_corpus

    return write_corpus(tmp_path_factory.mktemp("tones"))


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """XLM-R's architecture, tiny and untrained."""
    import tokenizers
    import torch
    import transformers

    folder = tmp_path_factory.mktemp("encoder")
    tokenizer = tokenizers.SentencePieceBPETokenizer()
    text = ["la mairie de Brest ferme il pleut sur Lille ce matin Lina quitte Le Mans Caen"] * 2
    tokenizer.train_from_iterator(text, special_tokens=["<s>", "<pad>", "</s>", "<unk>"], show_progress=False)
    tokenizer.save(str(folder / "tokenizer.json"))
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 64}
    config = transformers.XLMRobertaConfig(vocab_size=tokenizer.get_vocab_size(), **sizes)
    transformers.XLMRobertaModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium. It ends with the module, since Playwright keeps an event loop running meanwhile."""
    from browsers import chromium

    with chromium() as launched:
        yield launched


@pytest.fixture
def open_page(browser):
    """Opens a file or a test server's page. A script error, or a request elsewhere, fails the test."""
    from browsers import PATIENCE_MS

    faults, contexts = [], []

    def opened(place, script="", **options):
        address = place.as_uri() if isinstance(place, Path) else place
        allowed = ("data:", "blob:", "/".join(address.split("/")[:3]) + "/")
        contexts.append(browser.new_context(offline=isinstance(place, Path), **options))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda sent: sent.url.startswith(allowed) or faults.append(sent))
        page.add_init_script(script)
        page.set_default_timeout(PATIENCE_MS)
        page.goto(address)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert not faults
