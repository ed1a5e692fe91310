import io
import json
import pickle
import shutil
from datetime import datetime

import duckdb
import numpy as np
import pandas
import pytest
from conftest import draw
from PIL import Image

import nearset

IMAGES = 53


def test_index_counts_and_lists(client, train):
    assert (train.indexed.indexed, train.indexed.skipped) == (IMAGES, 1)
    assert [skip.key for skip in train.skipped()] == ["notes.txt"]
    assert len(list(train.images("dogs/"))) == 26
    assert client.collection("train").summary().images == IMAGES
    assert "train" in [summary.name for summary in client.collections()]
    assert "fusion" in [method.name for method in client.methods()]
    job = list(client.jobs(collection="train", kind="index"))[-1]
    assert client.job(job.id).result(nearset.results.IndexResult) == train.indexed


def test_every_form_of_an_image_finds_it(train, home):
    path = home / "cat.jpg"
    with Image.open(path) as image:
        forms = [path, str(path), path.read_bytes(), image, image.convert("CMYK"), np.asarray(image)]
        assert [train.search(form, k=2)[0].key for form in forms] == ["cats/1.jpg"] * len(forms)


def test_a_pillow_image_is_turned_as_its_file_would_be(train):
    file, exif = io.BytesIO(), Image.Exif()
    exif[0x0112] = 6
    draw("dogs", 4).transpose(Image.Transpose.ROTATE_90).save(file, "PNG", exif=exif)
    assert train.search(Image.open(file))[0].score == train.search(file.getvalue())[0].score > 0.99


def test_search_options(train, home):
    first = [match.key for match in train.search(key="cats/1.jpg", k=6)]
    assert len(first) == 6 and "cats/1.jpg" not in first
    assert {match.key[:5] for match in train.search(key="cats/1.jpg", prefix="dogs/")} == {"dogs/"}
    assert train.search(like=[{"image": home / "cat.jpg"}], unlike=[{"key": "dogs/1.jpg"}])[0].key == "cats/1.jpg"
    found, missing = train.search_many([{"image": home / "cat.jpg"}, {"key": "absent.jpg"}])
    assert found.matches[0].key == "cats/1.jpg" and "absent.jpg" in missing.error
    assert train.explain("cats/1.jpg", home / "cat.jpg").score > 0.9


def test_duplicates_and_leaks(client, train, home):
    assert [sorted(group.keys) for group in train.duplicates()] == [["dogs/7 again.jpg", "dogs/7.jpg"]]
    leaks = client.index("test", home / "pets/test").duplicates(against=train)
    assert leaks.already_there == 1
    frame = leaks.to_pandas()
    assert list(zip(frame.collection, frame.key, strict=True)) == [("train", "cats/3.jpg"), ("test", "cats/leaked.jpg")]
    assert leaks._repr_html_().count("<img") == 2


def test_check(train, home):
    result = train.check(home / "cat.jpg")
    assert result.seen and result.matches[0].key == "cats/1.jpg"
    assert not train.check(home / "cat.jpg", where=["width>10000"]).seen


def test_audit(train):
    findings = train.audit(labels="folders")
    assert [finding.key for finding in findings if finding.kind == "blurry"] == ["cats/soft.jpg"]
    wrong = [(finding.key, finding.likely_label) for finding in findings if finding.kind == "mislabelled"]
    assert wrong == [("cats/really-a-dog.jpg", "dogs")]
    assert sum(len(cluster.keys) for cluster in findings.clusters) == IMAGES

    numbered = {image.key: np.int64(image.key.startswith("dogs")) for image in train.images()}
    frame = train.audit(labels=numbered | {"cats/0.jpg": float("nan")}).to_pandas()
    assert list(frame[frame.kind == "mislabelled"].likely_label) == ["1"]


def test_exports_agree(client, train, tmp_path):
    keys, vectors = train.vectors()
    assert keys == [image.key for image in train.images()]
    assert vectors.dtype == np.float32 and np.allclose(np.linalg.norm(vectors, axis=1), 1)

    assert train.export(tmp_path / "v.npy") == keys
    assert np.array_equal(np.load(tmp_path / "v.npy"), vectors)
    for name in ("t.parquet", "t.csv"):
        train.export(tmp_path / name)
        rows = duckdb.sql(f"select key, width, vector::float[] from '{tmp_path / name}'").fetchall()
        assert [row[:2] for row in rows] == [(key, 320) for key in keys]
        assert np.array_equal(np.array([row[2] for row in rows], np.float32), vectors)
    frame = train.to_pandas(unique=True)
    assert set(keys) - set(frame.key) == {"dogs/7 again.jpg"}
    assert list(client.jobs(kind="export")) == []


def test_matrix_and_evaluation(train):
    dense, top = train.matrix(), train.matrix(top=3)
    assert dense.scores.shape == (IMAGES, IMAGES) and dense.neighbours is None
    assert np.array_equal(np.take_along_axis(dense.scores, top.neighbours, axis=1), top.scores)
    assert [row.class_ for row in train.evaluate().classes] == ["cats", "dogs"]


def test_a_notebook_shows_keys_as_text(client, home, tmp_path):
    shutil.copy(home / "cat.jpg", tmp_path / "<b onload=x>&.jpg")
    matches = client.index("odd", tmp_path).search(home / "cat.jpg")
    page = matches._repr_html_()
    assert "data:image/jpeg;base64,/9j/" in page
    assert "&lt;b onload=x&gt;&amp;.jpg" in page and "<b onload" not in page
    assert list(pickle.loads(pickle.dumps(matches))) == list(matches)

    client.collection("odd").delete(with_results=True)
    assert list(client.jobs(collection="odd")) == []
    assert "<img" not in matches._repr_html_()


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda c, t: c.collection("absent"), nearset.NotFoundError, "absent"),
        (lambda c, t: c.collection("../jobs"), nearset.RequestError, ""),
        (lambda c, t: c.index("Bad Name", "."), nearset.InvalidError, "lower-case"),
        (lambda c, t: c.index("nowhere", "/no/such/folder"), nearset.Error, "/no/such/folder"),
        (lambda c, t: t.search(key="absent.jpg"), LookupError, "absent.jpg"),
        (lambda c, t: t.search(b"plain text"), nearset.InvalidError, "image"),
        (lambda c, t: t.search(np.zeros(128)), ValueError, "vector="),
        (lambda c, t: t.search(key="cats/1.jpg", kk=3), nearset.InvalidError, "kk"),
        (lambda c, t: t.audit(labels={"absent.jpg": "a"}), nearset.JobError, "absent.jpg"),
        (lambda c, t: t.export("table.xlsx"), nearset.InvalidError, "parquet"),
        (lambda c, t: nearset.Client(c.url, token="wrong").collections(), nearset.DeniedError, "token"),
    ],
)
def test_errors_name_the_cause(client, train, call, error, message):
    with pytest.raises(error) as raised:
        call(client, train)
    assert message in str(raised.value)
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


def test_attributes_filter_and_are_exported_with_their_types(client, home, tmp_path):
    shop = client.index("shop", home / "pets/train", exclude="cats/")
    keys = [f"dogs/{n}.jpg" for n in range(3)]
    table = {
        "key": [*keys, "absent.jpg"],
        "stock": [3, None, 12, 1],
        "price": [1.5, 20, 3, 1],
        "seller": pandas.array(["=ann", "bob", None, "x"], "string"),
        "listed": pandas.to_datetime(["2024-05-01 12:30", None, None, None]),
    }
    assert shop.set_attributes(pandas.DataFrame(table)).unknown_keys == ["absent.jpg"]
    assert shop.attributes(keys[0])["stock"] == "3"
    assert {match.key for match in shop.search(key="dogs/9.jpg", where="price<10")} == {keys[0], keys[2]}
    assert shop.search(key="dogs/9.jpg", k=2, offset=2)[:] == shop.search(key="dogs/9.jpg", k=4)[2:]

    shop.export(tmp_path / "shop.parquet", where=["price>0"], no_vectors=True)
    assert duckdb.sql(f"select key, stock, price, seller, listed from '{tmp_path}/shop.parquet'").fetchall() == [
        (keys[0], 3, 1.5, "=ann", datetime(2024, 5, 1, 12, 30)),
        (keys[1], None, 20.0, "bob", None),
        (keys[2], 12, 3.0, None, None),
    ]
    assert len(shop.to_pandas(where="price>1000")) == 0


def test_own_vectors_come_back(client, home):
    own = client.index("own", home / "pets/test")
    keys = [image.key for image in own.images()][1:]
    vectors = np.random.default_rng(0).normal(size=(len(keys), 50))
    assert own.import_vectors(keys, vectors, "mine", replace=True).imported == len(keys)
    assert own.search(vector=vectors[3], method="mine")[0].key == keys[3]

    exported_keys, exported = own.vectors(method="mine")
    assert exported_keys == keys
    assert np.allclose(exported, vectors / np.linalg.norm(vectors, axis=1, keepdims=True), atol=0.01)
    assert sum(len(cluster.keys) for cluster in own.audit(method="mine").clusters) == len(keys)

    vectors[-1, 0] = np.nan
    with pytest.raises(ValueError, match=keys[-1]):
        own.import_vectors(keys, vectors, "mine")


def test_a_refused_import_changes_nothing(client, home):
    own = client.index("refused", home / "pets/test")
    keys = [image.key for image in own.images()]
    old, new = np.random.default_rng(0).normal(size=(2, len(keys), 50))
    own.import_vectors(keys, old, "mine")
    before = own.vectors(method="mine")[1]
    for last_key, cause in {"absent.jpg": "absent.jpg", keys[0]: "two vectors"}.items():
        with pytest.raises(nearset.RequestError, match=cause):
            own.import_vectors([*keys[:-1], last_key], new, "mine", replace=True)
        assert np.array_equal(own.vectors(method="mine")[1], before)


def test_a_large_import_fits_a_small_server(tmp_path, home):
    with nearset.local(tmp_path, memory="512MiB", progress=False) as client:
        own = client.index("own", home / "pets/test")
        known = [image.key for image in own.images()]
        keys = known + [f"absent/{n}.jpg" for n in range(1000)]
        result = own.import_vectors(
            keys, np.random.default_rng(0).normal(size=(len(keys), 384)), "mine", skip_unknown=True
        )
        assert (result.imported, len(result.unknown_keys)) == (len(known), 1000)


def test_an_array_is_saved_with_its_keys(train, tmp_path):
    keys = train.export(tmp_path / "train.npy")
    assert json.loads((tmp_path / "train.keys.json").read_text()) == keys


def test_data_frames_need_keys(train):
    frame = pandas.DataFrame({"key": ["cats/1.jpg"], "breed": ["manx"]})
    assert train.set_attributes(frame.set_index("key")).set == 1
    assert train.set_attributes(frame.assign(breed=None)).set == 1
    with pytest.raises(ValueError, match="breed"):
        train.set_attributes(frame.drop(columns="key"))
    with pytest.raises(ValueError, match="set_index"):
        train.audit(labels=frame)


def test_deciding_and_forgetting(client, home):
    dogs = client.index("dogs", home / "pets/train/dogs")
    dogs.decide(dogs.duplicates()[0].keys, "keep-all")
    assert len(dogs.duplicates()) == 0
    assert dogs.forget("1.jpg").forgotten == ["1.jpg"]
    assert "1.jpg" not in [image.key for image in dogs.images()]
