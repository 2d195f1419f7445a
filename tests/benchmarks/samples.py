"""Checks the parsers against public sample exports: python tests/benchmarks/samples.py FOLDER

FOLDER holds files from other projects' tests, a folder to a format. Each must give the spoken messages that
were counted in it, by speaker where those are few, and the time of the first. Captions are counted before
they are joined.
"""

import re
import sys
from collections import Counter
from datetime import UTC
from pathlib import Path

from kgstore.formats import ParsedConversation, ReadOptions, read
from kgstore.formats.files.file import File
from kgstore.formats.files.trees import Disk
from kgstore.formats.shared import cues

# `John Doe:.` is a message here, though the parser that these two files come from drops it.
CHAT_MINER = {"John Doe": 3, "Jahn Doe": 1, "John-John Doe": 1, "John Doe 🤓": 1, "🤓": 1}
EXPECTED = {
    "chatgpt/botknows_no_links.json": ({"me": 3, "ChatGPT": 3}, "2024-01-01 00:00:00"),
    "chatgpt/polylogue_branches.json": ({"me": 1, "ChatGPT": 1}, "2026-07-16 01:15:40"),
    "claude/openwebui_thinking.json": ({"me": 1, "Claude": 1}, "2025-01-01 00:00:01"),
    "claude/simonw_example.json": ({"me": 1, "Claude": 1}, "2024-10-18 05:30:20"),
    "coding_agents/claude_code.jsonl": ({"me": 4, "Claude": 3}, "2025-06-14 10:00:00"),
    "coding_agents/codex.jsonl": ({"me": 1, "Codex": 1}, "2025-01-15 11:00:02"),
    "csv/chatpack_discord.csv": ({"Alice": 2, "bob": 1}, "2024-01-15 10:30:00"),
    "discord/chatpack_export.json": ({"Alice": 4, "Bob": 3}, "2024-01-15 10:30:00"),
    "discord/chatpack_integration.json": ({"Alice": 1, "bob": 1}, "2024-01-15 10:30:00"),
    "irc/ubuntu.txt": (138, None),
    "messages/evalbuilder_anthropic.json": ({"user": 2, "assistant": 3}, None),
    "messages/llamafactory_mllm_demo.json": ({"user": 12, "assistant": 12}, None),
    "messenger/chatminer_instagram.json": ({"John Doe": 1, "Jane Doe": 1}, "2019-12-24 11:23:00"),
    "messenger/langchain_facebook.json": ({"User 1": 5, "User 2": 5}, "2023-02-04 22:17:02"),
    "plain/turnchunk_bracketed.txt": ({"Alice": 1, "Bob": 2}, None),
    "plain/turnchunk_otter.txt": ({"Alice Chen": 1, "Bob Ferreira": 1}, None),
    "plain/typeagent_fake_podcast.txt": ({"GUIDO": 1, "UMESH": 2, "STEVE": 1, "GUIDO VAN ROSSUM": 1}, None),
    "sharegpt/axolotl_conversation.json": ({"user": 6, "assistant": 6}, None),
    "sharegpt/axolotl_missingturns.json": ({"user": 6, "assistant": 5}, None),
    "sharegpt/torchtune_chat_tiny.json": ({"user": 2, "assistant": 2}, None),
    "slack/langchain_slack_export.zip": ({"Example User": 4}, "2023-04-13 19:23:49"),
    "slack/zulip_fragments/dms.json": ({}, None),
    "slack/zulip_fragments/mpims.json": ({}, None),
    "slack/zulip_fragments/thread_with_broadcast_reply.json": (
        {"U061A5N1G": 1, "U061A1R2R": 2},
        "2015-06-12 19:58:22",
    ),
    "srt/srt_gb2312.srt": ({"": 3}, None),
    "srt/turnchunk_speakers.srt": ({"Alice": 1, "Bob": 1}, None),
    "srt/webvttpy_sample.srt": ({"": 5}, None),
    "telegram/chatpack_export.json": ({"Alice": 4, "Bob": 3}, "2024-01-15 10:30:00"),
    "telegram/langchain_old_style.json": ({"Henry": 2, "Grace ðŸ§¤ ðŸ\x8d’": 1}, "2020-01-01 00:00:02"),
    "telegram/langchain_result.json": ({"Jimmeny Marvelton": 3, "Batman & Robin": 1}, "2023-08-23 20:11:23"),
    "vtt/turnchunk_teams.vtt": ({"Alice Chen": 2, "Bob Ferreira": 2}, None),
    "vtt/turnchunk_zoom.vtt": ({"Priya Raman": 2, "Tom Ableton": 1}, None),
    "vtt/webvttpy_bom.vtt": ({"": 4}, None),
    "whatsapp/chatminer_ddmmyy_24hrs.txt": (CHAT_MINER, "2019-01-01 11:25:00"),
    "whatsapp/chatminer_yyyymmdd_24hrs.txt": (CHAT_MINER, "2019-01-01 11:25:00"),
    "whatsapp/langchain_ios.txt": ({"Dr. Feather": 4, "Jungle Jane": 4}, "2023-08-15 09:12:43"),
    "whatsapp/langchain_mixed_headers.txt": (
        {"James": 1, "User name": 1, "User 1": 2, "User 2": 3, "User name 2": 1},
        "2023-05-05 15:48:11",
    ),
}


def observed(path):
    found = [
        result for result in read(path, ReadOptions(), Counter()) if isinstance(result, ParsedConversation)
    ]
    turns = [turn for result in found for turn in result.conversation.turns]
    first = f"{turns[0].at.astimezone(UTC):%Y-%m-%d %H:%M:%S}" if turns and turns[0].at else None
    if found and found[0].format in ("vtt", "srt"):
        turns = cues.spoken(File(Disk(), path, ReadOptions(), Counter(), named=True))
    speakers = Counter(re.sub(r"^user-\w+", "user", turn.speaker) for turn in turns)
    return dict(speakers) if len(speakers) < 10 else len(turns), first


def main(folder):
    wrong = {name: got for name, expected in EXPECTED.items() if (got := observed(folder / name)) != expected}
    for name, got in wrong.items():
        print(f"{name}: expected {EXPECTED[name]}, got {got}")
    print(f"{len(EXPECTED) - len(wrong)} of {len(EXPECTED)} samples are read as expected")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
