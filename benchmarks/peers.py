"""Other tools, given topicd's job: learn each step, assign every post of it, and list every topic.

A peer is made from all the posts, so that it may build a vocabulary, which favours it and is not timed. It is then
called with each step's posts, and returns their topics.
"""

import html
import re
from collections import Counter, deque
from collections.abc import Callable, Iterator
from itertools import groupby

import numpy as np
import stopwords

from benchmarks.streams import Row

Peer = Callable[[list[Row]], list[object]]

TOPICS = 128
VOCABULARY = 20_000
_TOKEN = re.compile(r"https?://\S*|@\w+|(\w\w+)")
_STOP = {*stopwords.get_stopwords("en"), "rt", ""}


def words(row: Row) -> list[str]:
    return [word for word in _TOKEN.findall(html.unescape(row["text"]).casefold()) if word not in _STOP]


def minutes(rows: list[Row]) -> Iterator[list[Row]]:
    return (list(step) for _, step in groupby(rows, lambda row: row["created_at"][:16]))


def lda(documents: list[list[str]], topics: int, seed: int, sweeps: int = 0):
    """tomotopy's LDA with fixed priors, on one thread."""
    import tomotopy

    model = tomotopy.LDAModel(k=topics, alpha=0.02, seed=seed)
    model.optim_interval = 0
    for document in documents:
        model.add_doc(document)
    model.train(sweeps, workers=1)
    return model


def gensim(rows: list[Row], seed: int) -> Peer:
    from gensim.corpora import Dictionary
    from gensim.models import LdaModel

    dictionary = Dictionary(map(words, rows))
    dictionary.filter_extremes(no_below=2, keep_n=VOCABULARY)
    model = LdaModel(id2word=dictionary, num_topics=TOPICS, random_state=seed, eval_every=None)

    def step(posts: list[Row]) -> list[object]:
        bags = [dictionary.doc2bow(words(post)) for post in posts]
        model.update(bags, chunksize=len(bags))
        np.argpartition(-model.get_topics(), 10)
        weights, _ = model.inference(bags)
        return [topic if bag else None for topic, bag in zip(weights.argmax(axis=1).tolist(), bags, strict=True)]

    return step


def tomotopy(rows: list[Row], seed: int) -> Peer:
    """Fitted again each step on the last thirty. A topic takes the id of the earlier one that its posts mostly had."""
    window: deque[list[list[str]]] = deque(maxlen=30)
    ids: deque[list[object]] = deque(maxlen=29)

    def step(posts: list[Row]) -> list[object]:
        documents = list(map(words, posts))
        window.append([each for each in documents if each])
        model = lda([each for minute in window for each in minute], TOPICS, seed, sweeps=20)
        found = [int(np.bincount(document.topics).argmax()) for document in model.docs]
        earlier = [each for minute in ids for each in minute]
        names: dict[int, object] = {}
        for (topic, name), _ in Counter(zip(found, earlier, strict=False)).most_common():
            if topic not in names and name not in names.values():
                names[topic] = name
        ids.append([names.setdefault(topic, f"{posts[0]['id']}-{topic}") for topic in found[len(earlier) :]])
        for topic in range(TOPICS):
            model.get_topic_words(topic)
        assigned = iter(ids[-1])
        return [next(assigned) if each else None for each in documents]

    return step


def river(rows: list[Row], seed: int) -> Peer:
    from river.cluster import TextClust

    model = TextClust(real_time_fading=False, fading_factor=0.001, tgap=1000, auto_r=True)

    def step(posts: list[Row]) -> list[object]:
        bags = [Counter(words(post)) for post in posts]
        found = []
        for bag in bags:
            if bag:
                model.learn_one(bag)
            found.append(model.predict_one(bag, type="micro") if bag else None)
        return found

    return step


def bertopic(rows: list[Row], seed: int) -> Peer:
    """Its documented online set-up, on its default sentence model, which it downloads from huggingface.co."""
    from bertopic import BERTopic
    from bertopic.vectorizers import OnlineCountVectorizer
    from sentence_transformers import SentenceTransformer
    from sklearn.cluster import MiniBatchKMeans
    from sklearn.decomposition import IncrementalPCA

    encoder = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
    model = BERTopic(
        umap_model=IncrementalPCA(n_components=5),
        hdbscan_model=MiniBatchKMeans(n_clusters=TOPICS, random_state=seed),
        vectorizer_model=OnlineCountVectorizer(stop_words="english", decay=0.01, delete_min_df=1),
    )

    def step(posts: list[Row]) -> list[object]:
        texts = [" ".join(words(post)) for post in posts]
        # IncrementalPCA keeps float32 for its first batch only, and k-means then refuses the second.
        return list(model.partial_fit(texts, encoder.encode(texts).astype(np.float64)).topics_)

    return step


PEERS = {"gensim": gensim, "tomotopy": tomotopy, "river": river, "bertopic": bertopic}
