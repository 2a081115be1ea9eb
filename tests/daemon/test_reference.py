import re

from topicd.daemon.settings import DECLARED, resolve

from .reference import DOCS, TABLES, pages


def test_the_docs_list_the_declared_settings_and_metrics():
    for path, text in pages().items():
        assert TABLES.search(text)
        assert path.read_text() == text, "run: python -m tests.daemon.reference"


def test_the_example_settings_file_works(tmp_path):
    [example] = re.findall(r"```toml\n(.*?)```", (DOCS / "settings.md").read_text(), re.DOTALL)
    (tmp_path / "topicd.toml").write_text(example)
    assert resolve(DECLARED, {}, {}, str(tmp_path / "topicd.toml")).model().watches
