"""The shipped rules, template and dashboard, on a daemon that is fed a breaking story."""

import json
import os
import re
import subprocess
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import psycopg
import pytest

from tests.failures.backlog import Backlog, simulated
from tests.servers import Alertmanager, Prometheus, Topicd, Webhook

from .files import DEPLOY, RULES, alertmanager_config

MINUTE = timedelta(minutes=1)
DASHBOARD = json.loads((DEPLOY / "grafana" / "topicd.json").read_text())
# What Grafana puts in the place of its macros and variables.
MACROS = {
    r"\$__timeFilter\((.+?)\)": r"\1 BETWEEN now() - interval '3 hours' AND now()",
    r"\$__timeGroupAlias\((.+?), \$__interval\)": r'floor(extract(epoch from \1) / 60) * 60 AS "time"',
    r"\$\{stream:sqlstring\}": "'live'",
    r"\$stream": "live",
}


@pytest.fixture(scope="module")
def stack(kafka_server, postgres_server, tmp_path_factory):
    """Two hours are backfilled, and then come the last ten minutes, in which a story breaks."""
    directory = tmp_path_factory.mktemp("stack")
    now = datetime.now(UTC).replace(second=0, microsecond=0) - MINUTE
    posts = simulated(now - 120 * MINUTE, now, now=now)
    db = postgres_server.create_database()
    reader_url = create_reader(postgres_server, db)
    with ExitStack() as started:
        topicd, slack = started.enter_context(Topicd(directory)), started.enter_context(Webhook())
        backlog = Backlog(kafka_server, topicd, db, posts, step=MINUTE, window=30 * MINUTE, stream="live")
        daemon = backlog.start("--watch", "trains=train,tram")
        alertmanager = started.enter_context(Alertmanager(alertmanager_config(slack, directory)))
        prometheus = started.enter_context(Prometheus([daemon.address], [RULES], alertmanager))
        backlog.feed(until=now - 30 * MINUTE)
        backlog.wait_for(daemon, now - 32 * MINUTE)
        prometheus.wait_until(lambda: prometheus.query("stream:topicd_backfill_age_seconds:min"), "a scrape")
        alerts_in_backfill = prometheus.query('count_over_time(ALERTS{alertstate="firing"}[1h])')
        backlog.feed(until=now - 10 * MINUTE)
        backlog.wait_for(daemon, now - 12 * MINUTE)
        backlog.feed()
        backlog.wait_for(daemon, now)
        # The newest story is the one that most of the last links lead to.
        places = re.findall(r"news\.example\.org/(\w+)-", " ".join(post["text"] for post in posts[-500:]))
        place = max(set(places), key=places.count)
        yield SimpleNamespace(**locals())


def create_reader(postgres, db):
    """Runs the script with which Compose sets up its database."""
    url = db.replace("+psycopg", "")
    command = [postgres.programs / "psql", "-v", "ON_ERROR_STOP=1", "-f", DEPLOY / "compose" / "reader.sql", url]
    subprocess.run(command, env=os.environ | {"READER_PASSWORD": "reading"}, check=True, capture_output=True)
    return url.replace(f"{postgres.user}:{postgres.password}", "reader:reading")


def expand(query):
    for macro, replacement in MACROS.items():
        query = re.sub(macro, replacement, query)
    return query


def queries(key):
    targets = [(panel["title"], target) for panel in DASHBOARD["panels"] for target in panel["targets"]]
    return [pytest.param(expand(target[key]), id=title) for title, target in targets if key in target]


def test_a_breaking_story_reaches_slack_by_name_with_a_link_to_its_page(stack):
    statement = "SELECT topic_id, label FROM current_topics WHERE words LIKE :word ORDER BY new_posts DESC"
    topic_id, _ = stack.backlog.query(statement, word=f"%{stack.place}%")[0]
    link = f"http://localhost:9747/topics/{topic_id}"

    def message():
        attachments = (attachment for body in stack.slack.received for attachment in body["attachments"])
        return next((attachment for attachment in attachments if attachment["title_link"] == link), None)

    title = stack.prometheus.wait_until(message, "the story's message")["title"]
    named = set(re.findall(r"\w+", title.removeprefix("Bursting on live: ").lower()))
    story = " ".join(post["text"] for post in stack.posts if f"/{stack.place}-" in post["text"]).lower()
    assert title.startswith("Bursting on live: ") and named and named <= set(re.findall(r"\w+", story))
    status, page = stack.daemon.get(f"/topics/{topic_id}")
    assert status == 200 and stack.place in page.lower()


def test_a_backfill_pages_nobody_though_stories_burst_in_it(stack):
    statement = "SELECT 1 FROM topic_events WHERE kind = 'burst' AND occurred_at < :before"
    assert stack.backlog.query(statement, before=stack.now - 32 * MINUTE)
    assert stack.alerts_in_backfill == []
    assert stack.prometheus.query('ALERTS{severity!="story"} unless ALERTS{alertstate="pending"}') == []


@pytest.mark.parametrize("expression", queries("expr"))
def test_a_grafana_panel_gets_series_from_prometheus(stack, expression):
    assert stack.prometheus.wait_until(lambda: stack.prometheus.query(expression), "series", timeout=30)


@pytest.mark.parametrize("statement", [*queries("rawSql"), DASHBOARD["templating"]["list"][2]["query"]])
def test_a_grafana_panel_gets_rows_from_postgres(stack, statement):
    with psycopg.connect(stack.reader_url) as connection:
        assert connection.execute(statement).fetchall()


def test_grafanas_account_can_change_nothing(stack):
    with psycopg.connect(stack.reader_url) as connection, pytest.raises(psycopg.errors.InsufficientPrivilege):
        connection.execute("DELETE FROM topic_events")
