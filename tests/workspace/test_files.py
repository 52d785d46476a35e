"""`read`, `write` and `edit`."""

import hashlib
import io
import os
import random
import re
import threading
import tracemalloc
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from perdure.errors import ToolError
from perdure.tools.base import RESULT_LIMIT
from perdure.tools.files import edit, read, write
from perdure.workspace.reading import numbered
from perdure.workspace.runner.changes import edited


async def shown(job, data, **arguments):
    (job.root / "file").write_bytes(data)
    return await job.call(read, path="file", **arguments)


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (b"a\n\nb\n", "1\ta\n2\t\n3\tb"),
        (b"\xef\xbb\xbfa\r\n\r\nb", "1\ta\n2\t\n3\tb"),
        (b"caf\xe9", "1\tcaf\ufffd"),
        (b"x" * 20_000, "1\t" + "x" * 20_000),
        (b"", "file is empty."),
        (b"\x7fELF\0\0", "file is a binary file of 6 bytes. Inspect it with a command."),
    ],
    ids=["plain", "windows", "latin-1", "one long line", "empty", "binary"],
)
async def test_read_shows_a_file_without_starting_a_sandbox(job, data, text):
    assert (await shown(job, data)).text == text
    assert not any(job.folder.iterdir())


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.tuples(st.sampled_from("aé😀"), st.sampled_from([0, 3, 30_000])), min_size=1),
    st.integers(1, 9),
    st.booleans(),
)
def test_following_the_offsets_gives_every_line_once(shapes, limit, final_newline):
    lines = [letter * count for letter, count in shapes] + ["end"]
    data = ("\n".join(lines) + "\n" * final_newline).encode()
    seen, offset = [], 1
    while offset:
        page = numbered(io.BytesIO(data), "f", len(data), offset, limit, str)
        seen += re.findall(r"(?m)^\d+\t(.*)$", page)
        offset = int(more[1]) if (more := re.search(r"offset=(\d+)", page)) else None
    assert seen == lines
    with pytest.raises(ToolError, match=f"has {len(lines)} lines"):
        numbered(io.BytesIO(data), "f", len(data), len(lines) + 1, limit, str)


async def test_a_huge_line_is_read_in_bounded_memory(job):
    (job.root / "file").write_bytes(b"x" * 50_000_000 + b"\nlast\n")
    tracemalloc.start()
    first, second = [(await job.call(read, path="file", offset=line)).text for line in (1, 2)]
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(first) < RESULT_LIMIT and "offset=2" in first and second == "2\tlast"
    assert peak < 10_000_000


async def test_a_secret_of_several_lines_is_masked_from_any_offset(job):
    masking = {"mask": lambda text: text.replace("KEY1\nKEY2\nKEY3", "[hidden]")}
    for offset in range(1, 6):
        assert (
            "KEY" not in (await shown(job, b"a\nKEY1\nKEY2\nKEY3\nb\n", offset=offset, limit=1, context=masking)).text
        )


async def test_a_folder_is_listed_and_a_pipe_is_refused(job):
    (job.root / "src").mkdir()
    os.mkfifo(job.root / "pipe")
    assert (await job.call(read, path=".")).text == ". is a folder of 2 entries.\npipe\nsrc/"
    for path in ("pipe", "src", "absent", "pipe/x", "a\0b", "x" * 300):
        with pytest.raises(ToolError):
            job.workspace.open(path)
        if path != "absent":
            with pytest.raises(ToolError):
                await job.call(write, path=path, content="")


async def test_an_image_is_validated_and_shrunk(job):
    def encoded(image, kind="PNG"):
        image.save(data := io.BytesIO(), kind)
        return data.getvalue()

    small = encoded(Image.new("RGB", (8, 8), "red"))
    assert (await shown(job, small)).images == (("image/png", small),)
    noise = Image.frombytes("RGB", (2400, 400), random.Random(1).randbytes(2400 * 400 * 3))
    for data in (encoded(noise), encoded(Image.new("1", (9000, 1))), encoded(Image.new("CMYK", (9, 9)), "JPEG")):
        [(media_type, sent)] = (await shown(job, data)).images
        image = Image.open(io.BytesIO(sent))
        assert (image.get_format_mimetype(), image.mode) == (media_type, "RGB")
        assert max(image.size) <= 2000 and len(sent) <= 1 << 20
    with pytest.raises(ToolError, match="damaged"):
        await shown(job, small[:-25])


async def test_write_makes_folders_and_keeps_mode_bom_and_line_endings(job):
    await job.call(write, path="a/b/run.bat", content="\ufeffone\r\n")
    file = job.root / "a/b/run.bat"
    file.chmod(0o751)
    (job.root / "link").symlink_to("a/b/run.bat")
    result = await job.call(write, path="link", content="x\ny\n")
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (b"\xef\xbb\xbfx\r\ny\r\n", 0o751)
    assert result.promise.sha256 == hashlib.sha256(file.read_bytes()).hexdigest()


async def test_an_edit_needs_one_match_and_touches_nothing_else(job):
    file = job.root / "a"
    file.write_bytes(b"\xef\xbb\xbfcaf\xe9\r\nx\r\ny\r\nlf\nx\r\n")
    for old, cause in (("x", "lines 2 and 5"), ("z", "not found")):
        with pytest.raises(ToolError, match=cause):
            await job.call(edit, path="a", old=old, new="!")
    await job.call(edit, path="a", old="x\ny", new="x\n\\1\ny")
    await job.call(edit, path="a", old="x", new="1\n2", replace_all=True)
    assert file.read_bytes() == b"\xef\xbb\xbfcaf\xe9\r\n1\r\n2\r\n\\1\r\ny\r\nlf\n1\r\n2\r\n"


@settings(derandomize=True, max_examples=200, deadline=None)
@given(*[st.text("ab.\n", max_size=8)] * 4)
def test_editing_a_crlf_file_matches_editing_its_lf_twin(before, old, new, after):
    old, text = old or "a", f"\n{before}{old or 'a'}{after}"
    for ending in ("\n", "\r\n"):
        data, _ = edited("f", old, new, True, text.replace("\n", ending).encode())
        assert data.decode() == text.replace(old, new).replace("\n", ending)


async def test_file_tools_share_tmp_home_and_kept_results_with_commands(any_job):
    tmp = await any_job.out("echo from bash > ~/a; echo $TMPDIR")
    assert (await any_job.call(read, path="~/a")).text == "1\tfrom bash"
    await any_job.call(write, path=f"{tmp}/b", content="from write\n")
    kept = any_job.workspace.keep("k", "kept")
    assert await any_job.out(f"cat {tmp}/b {kept}") == "from write\nkept"
    assert (await any_job.call(read, path=kept)).text == "1\tkept"


async def test_file_tools_stay_within_the_bounds(job, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "a").write_text("private")
    (job.root / "folder").symlink_to(outside)
    (job.root / "file").symlink_to("../outside/a")
    (job.root / "loop").symlink_to("loop")
    for path in ("../outside/a", "folder/a", "file", "loop", f"{job.root}/file", "~/../x"):
        for tool, more in ((read, {}), (write, {"content": "!"}), (edit, {"old": "private", "new": "!"})):
            with pytest.raises(ToolError, match=r"outside|loop"):
                await job.call(tool, path=path, **more)
    with pytest.raises(ToolError):
        job.workspace.open(str(outside / "a"))
    (job.root / "hooks").symlink_to(".git/hooks")
    for path in (".git/config", "hooks/pre-commit", "sub/.GIT/hooks/x", ".perdure/x", job.workspace.keep("k", "")):
        with pytest.raises(ToolError, match="read-only"):
            await job.call(write, path=path, content="!")
    assert (outside / "a").read_text() == "private" and not (job.root / ".git").exists()


async def test_a_folder_swapped_for_a_link_never_leads_outside(job, tmp_path):
    for folder, text in ((job.root / "real", "inside"), (tmp_path / "outside", "private")):
        folder.mkdir()
        (folder / "a").write_text(text)
    (job.root / "link").symlink_to(tmp_path / "outside")
    done, seen, workspace = threading.Event(), [], job.workspace

    def swap():
        while not done.is_set():
            for name in ("real", "link"):
                (job.root / name).rename(job.root / "d")
                (job.root / "d").rename(job.root / name)

    swapper = threading.Thread(target=swap)
    swapper.start()
    while len(seen) < 50:
        with suppress(ToolError), workspace.open("d/a") as file:
            seen.append(file.read())
    done.set()
    swapper.join()
    assert set(seen) == {b"inside"}
