"""Finding memories, on a real Postgres."""

import asyncio
import json
import threading
from datetime import date
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from perdure.memory.dates import Period, periods
from perdure.memory.headings import read
from perdure.memory.index import Index
from perdure.memory.keeping import Keeper
from perdure.memory.words import words
from perdure.schema.memory import MOST_VERSIONS, Correction, MemorySpec
from perdure.settings import Settings
from perdure.store import memories
from perdure.store.memory_index import has_vectors

TALK = [
    "[8 May 2023] Ada: I finally bought a kayak!",
    "[8 May 2023] Ben: Nice. Where will you keep the thing?",
    "[8 May 2023] Ada: In my uncle's barn.",
    "[20 June 2023] Ben: I cooked risotto for my sister.",
    "[2 August 2023] Ada: I cooked risotto for my neighbours.",
    "[9 October 2023] Ben: I cooked risotto for my team.",
]


async def index_of(database, texts, **options):
    await memories.add(database, "a", [MemorySpec(text=text) for text in texts], "test", "test")
    return Index(Settings(**{"embeddings": "none"} | options), database)


async def found(index, question, limit=1):
    return [memory.text for memory in await index.search("a", question, limit)]


async def test_speakers_dates_neighbours_and_irregular_verbs_all_count(database):
    index = await index_of(database, TALK)
    assert await found(index, "What did she buy?") == [TALK[0]]
    assert await found(index, "Who did Ada cook for?") == [TALK[4]]
    assert await found(index, "Who was risotto cooked for on June 19th, 2023?") == [TALK[3]]
    assert TALK[2] in await found(index, "Where is the kayak kept?", 3)
    assert await found(index, "submarine") == []


async def test_other_languages_match_by_their_words(database):
    asked = {
        "東京の会議は火曜日に延期されました": "会議はいつ",
        "数据库密码每月更换一次": "多久更换密码",
        "배포는 금요일에 하지 않습니다": "금요일 배포",
        "Сервер находится в Хельсинки": "где сервер находится",
        "La réunion est à Genève": "reunion geneve",
        "बैठक सोमवार को है": "बैठक कब",
        "ประชุมวันจันทร์": "ประชุม",
        "Set MAX_RETRIES in api/config.py": "max_retries",
    }
    index = await index_of(database, asked)
    assert [(await found(index, question))[0] for question in asked.values()] == list(asked)


async def test_the_default_model_finds_a_paraphrase_as_soon_as_it_is_written(database):
    texts = ["The automobile is out of petrol", "Invoices are paid within a month", "Her puppy chewed the sofa"]
    index = await index_of(database, texts, embeddings=Settings.model_fields["embeddings"].default)
    assert await index.embeddings.fault() is None
    assert await found(index, "Which car needs fuel?", 10) == [texts[0]]
    await memories.add(database, "a", [MemorySpec(text="A physician prescribed antibiotics")], "test", "test")
    assert await found(index, "doctor's medicine") == ["A physician prescribed antibiotics"]


async def test_an_endpoint_can_embed_and_text_search_serves_when_it_cannot(database):
    class Endpoint(BaseHTTPRequestHandler):
        def do_POST(self):
            texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
            data = [{"index": at, "embedding": [3, -1] if "z" in text else [-1, 3]} for at, text in enumerate(texts)]
            self.send_response(200 if self.headers["Authorization"] == "Bearer right" else 401)
            self.end_headers()
            self.wfile.write(json.dumps({"data": data}).encode())

    with HTTPServer(("127.0.0.1", 0), Endpoint) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        options = {"embeddings": "theirs", "embeddings_url": f"http://127.0.0.1:{server.server_port}/v1"}
        refused = await index_of(database, ["zebra", "horse"], **options, embeddings_key="wrong")
        assert await found(refused, "horse zoo", 5) == ["horse"]
        assert "401" in await refused.embeddings.fault()
        assert await found(await index_of(database, [], **options, embeddings_key="right"), "zoo", 5) == ["zebra"]
        server.shutdown()


async def test_text_search_serves_where_pgvector_cannot_be_had(database):
    await database.execute("ALTER FUNCTION enable_memory_vectors SET role = pg_read_all_data")
    index = await index_of(database, TALK, embeddings="never-loaded")
    assert await found(index, "kayak") == [TALK[0]]
    assert not await has_vectors(database.url) and not index.embeddings.loaded


async def test_indexers_that_race_with_each_other_and_with_changes_keep_the_index_true(database):
    indexes = [await index_of(database, [f"note {number} of {at}" for number in range(150)]) for at in range(3)]
    keeper = Keeper(database, "a", "test")
    await keeper.remember(MemorySpec(id="x", text="version"))
    corrections = (keeper.correct("x", Correction(text=f"version v{n}", reason="r")) for n in range(MOST_VERSIONS + 2))
    await asyncio.gather(*(index.search("a", "note", 5) for index in indexes), *corrections)

    [memory] = await indexes[0].search("a", "version", 5)
    assert len(memory.superseded) == MOST_VERSIONS and memory.superseded[0].text == "version"
    postings = await database.fetchval("SELECT count(*) FROM memory_terms")
    assert tuple(await database.fetchrow("SELECT memories, terms FROM memory_totals")) == (451, postings)
    await database.execute("DELETE FROM memories")
    assert await database.fetchval("SELECT count(*) FROM memory_terms") == 0


async def test_a_call_made_again_after_a_crash_undoes_nothing(database):
    person, call = Keeper(database, "a", "owner"), Keeper(database, "a", "job 1", "key")
    await person.remember(MemorySpec(id="x", text="one"))
    await call.correct("x", Correction(text="two", reason="r"))
    await person.correct("x", Correction(text="three", reason="r"))
    await call.correct("x", Correction(text="two", reason="r"))
    assert (await memories.get(database, "a", "x")).text == "three"


@pytest.mark.parametrize(
    "stamp",
    ["[1:56 pm on 8 May, 2023]", "[2023-05-08]", "(May 8th, 2023)", "2023-05-08T13:56:00Z", "[2023/05/08 (Mon)]"],
)
def test_a_transcripts_date_and_speaker_are_read(stamp):
    assert read(f"{stamp} Ada King: Hello", date.min) == ("Ada King: Hello", date(2023, 5, 8), "Ada King")


def test_only_real_dates_are_taken_from_a_question():
    assert periods("May I see what was sent in March, or on 2024-13-45?") == [Period(None, 3)]
    assert periods("and yesterday?", date(2024, 3, 1)) == [Period(2024, 2, 29)]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(st.text(max_size=6) | st.sampled_from(["29 ", "31 ", "0", "Feb ", "in May", "2023", "-", "[", "] "])),
    st.dates(),
)
def test_any_text_can_be_read(parts, day):
    text = "".join(parts)
    assert all(words(read(text, day).body))
    assert all(isinstance(period.days_to(day), int) for period in periods(text))
