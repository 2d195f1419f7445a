"""People who share one address, one bot or one placeholder name."""

import pytest

from tests.formats.outcome import Outcome, zipped
from tests.mails import mail, mbox

LIST = {"list_post": "<mailto:choir@x.org>"}


def speaker_refs(source):
    return [(turn.speaker, turn.speaker_id, turn.text) for turn in Outcome(source).turns]


def discord(channel, *posts):
    messages = [
        {"id": f"{number}", "timestamp": "2024-03-14T10:00:00Z", "author": author, "content": text}
        for number, (author, text) in enumerate(posts, 1)
    ]
    return {"guild": {"id": "1"}, "channel": {"id": channel}, "messages": messages}


@pytest.mark.parametrize(
    ("sender", "headers", "author_id"),
    [
        ("Ana Ruiz via Choir <choir@x.org>", {"reply_to": "Ana Ruiz <ana@x.org>"}, "ana@x.org"),
        ("Ana Ruiz über Choir <choir@x.org>", {"reply_to": "Ana Ruiz <ana@x.org>"}, "ana@x.org"),
        ("\"'Ana Ruiz' via Choir\" <choir@x.org>", {"x_original_sender": "ana@x.org"}, "ana@x.org"),
        (
            '"Ana Ruiz" (via choir Mailing List) <choir@x.org>',
            {"x_original_from": "<ana@x.org>"},
            "ana@x.org",
        ),
        ("Ana Ruiz via Choir <choir@x.org>", {"reply_to": "Ana Ruiz via Choir <choir@x.org>"}, None),
        ("Ana Ruiz via Choir <choir@x.org>", {"reply_to": "Ben <ben@x.org>"}, None),
        ("Ana Ruiz <choir@x.org>", {}, None),
        ("Ana Ruiz <ana@x.org>", {"reply_to": "Ana Ruiz <other@x.org>"}, "ana@x.org"),
    ],
)
def test_a_post_that_a_list_rewrote_is_its_authors_and_is_granted_to_the_list(sender, headers, author_id):
    post = mail(1, sender, "choir@x.org", "I sing.\n\nAna", **LIST, **headers)
    assert speaker_refs(post) == [("Ana Ruiz", author_id, "I sing.")]
    assert Outcome(post).conversations[0].members == ("choir@x.org",)


def test_a_list_may_keep_the_author_in_cc():
    post = mail(1, "Ana via Choir <choir@x.org>", "choir@x.org", "Hi.", cc="Ben <b@x>, Ana <a@x>", **LIST)
    assert speaker_refs(post) == [("Ana", "a@x", "Hi.")]


@pytest.mark.parametrize("sender", ['"Ana Ruiz (via Docs)" <noreply@x.org>', "Ana Ruiz", "Ana Ruiz <>"])
def test_a_sender_with_no_address_of_their_own_has_their_whole_name_and_no_id(sender):
    assert speaker_refs(mbox(mail(1, sender, "b@x", "Hi."))) == [("Ana Ruiz", None, "Hi.")]


@pytest.mark.parametrize(
    ("ana", "ben", "to"),
    [
        ("@n@ @end|ng |rom post@com (Ana Ruiz)", "ben @end|ng |rom web@de (Ben Okafor)", ""),
        (
            "@n@ @ending from post@com (Ana Ruiz)",
            "ben @ending from web@de (Ben Okafor)",
            "ch @end|ng |rom x@org",
        ),
        ("Ana Ruiz <an...@post.com>", "Ben Okafor <be...@web.de>", "ch...@x.org"),
        ("Ana Ruiz <address@hidden>", '"Ben Okafor" <address@hidden>', "address@hidden"),
        ("Ana Ruiz <[email protected]>", "Ben Okafor <[email protected]>", "[email protected]"),
        ("ana en post.com (Ana Ruiz)", "Ben Okafor <ben at web.de>", ""),
    ],
)
def test_a_masked_address_is_no_member_and_does_not_split_its_thread(ana, ben, to):
    [thread] = Outcome(mbox(mail(1, ana, to, "One."), mail(2, ben, to, "Two.", after=1))).conversations
    assert (thread.members, [turn.speaker for turn in thread.turns]) == ((), ["Ana Ruiz", "Ben Okafor"])


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        (["<gw> <ana> Hi.", "<gw> [xmpp] <Ben O\u200bkafor> Yes."], [("ana", "Hi."), ("Ben Okafor", "Yes.")]),
        (["<bridge> <@ana> Hi.", "<bridge> Reconnected."], [("ana", "Hi."), ("bridge", "Reconnected.")]),
        (["<cy> <div> is a block.", "<cy> Try it."], [("cy", "<div> is a block."), ("cy", "Try it.")]),
    ],
)
def test_an_irc_relay_speaks_for_others_and_a_person_does_not(lines, said):
    assert Outcome("".join(f"[10:00] {line}\n" for line in lines)).said == said


def test_a_discord_webhook_or_relay_speaks_for_others():
    webhook = {"id": "7", "isBot": True, "discriminator": "0000"}
    bot = {"id": "8", "name": "Link", "isBot": True, "discriminator": "4411"}
    posts = [(webhook | {"name": "Ana"}, "One."), (bot, "**<ben>** Two."), (bot, "Three.")]
    assert speaker_refs(discord("5", *posts)) == [
        ("Ana", None, "One."),
        ("ben", None, "Two."),
        ("Link", "8", "Three."),
    ]


def test_a_slack_app_speaks_under_the_name_that_it_posts_as():
    post = {"ts": "1710410400.000100", "user": "U9", "bot_id": "B1", "text": "Hi."}
    export = {
        "users.json": [{"id": "U9", "real_name": "Link", "is_bot": True}],
        "channels.json": [{"id": "C1", "name": "general"}],
        "general/2024-03-14.json": [
            post | {"username": "Ana"},
            post | {"ts": "1710410401.000100", "text": "&lt;ben&gt; Yes."},
        ],
    }
    assert speaker_refs(zipped(export)) == [("Ana", "B1", "Hi."), ("ben", None, "Yes.")]


def test_a_telegram_relay_speaks_for_others():
    post = {"id": 1, "type": "message", "date": "2024-03-14T10:00:00", "from": "IRC Bot", "from_id": "user9"}
    assert speaker_refs({"id": 5, "messages": [post | {"text": "<ana> Hi."}]}) == [("ana", None, "Hi.")]


def messenger(name):
    def chat(number):
        posts = [
            {"sender_name": name, "timestamp_ms": 2e12 + 10 * number + n, "content": "Hi."} for n in (0, 1)
        ]
        return {"messages": posts}

    return chat


def deleted_on_discord(number):
    return discord(f"{number}", *[({"id": "456226577798135808", "name": "Deleted User"}, "Hi.")] * 2)


def forwarded_on_telegram(number):
    post = {"type": "message", "date": "2024-03-14T10:00:00", "from": "Ana", "text": "Hi."}
    posts = [post | {"id": n, "forwarded_from": "Deleted Account"} for n in (1, 2)]
    return {"id": number, "type": "private_group", "messages": posts}


@pytest.mark.parametrize(
    "chat",
    [
        *map(messenger, ["Facebook user", "Utilisateur de Facebook", "Instagram User", ""]),
        deleted_on_discord,
        forwarded_on_telegram,
    ],
)
def test_a_deleted_account_has_one_id_in_each_conversation(chat):
    chats = Outcome(zipped({f"{number}/chat.json": chat(number) for number in (1, 2)})).conversations
    [first], [second] = ({turn.speaker_id for turn in conversation.turns} for conversation in chats)
    assert len({first, second, None}) == 3


def test_a_deleted_account_that_has_its_own_id_keeps_it():
    assert speaker_refs(discord("5", ({"id": "9", "name": "Deleted User"}, "Hi."))) == [
        ("Deleted User", "9", "Hi.")
    ]
