"""The files of `deploy/`, as the tests need them."""

from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[2]
DEPLOY = ROOT / "deploy"
RULES = DEPLOY / "prometheus" / "rules.yml"


def read_yaml(name):
    return yaml.safe_load((DEPLOY / name).read_text())


def rules():
    return [rule for group in read_yaml(RULES)["groups"] for rule in group["rules"]]


def alertmanager_config(webhook, directory):
    """The shipped configuration, with this webhook in the place of Slack."""
    url_file = directory / "slack_webhook_url"
    url_file.write_text(webhook.url)
    config = read_yaml("alertmanager/alertmanager.yml")
    config["templates"] = [str(DEPLOY / "alertmanager" / name) for name in config["templates"]]
    for receiver in config["receivers"]:
        for slack in receiver["slack_configs"]:
            slack["api_url_file"] = str(url_file)
    return config
