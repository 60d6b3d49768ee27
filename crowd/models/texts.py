"""The words that a new study starts with. Its admin edits them."""

CONSENT = """\
This study is about how people refer to the characters of a story. You write short stories, or \
play a guessing game about other people's stories.

Please do not write about real people. Stories by other participants are checked, but may still \
upset you; you can report any story and get another.

Taking part is voluntary, and you can stop at any time."""

WRITING = """\
You get four names, and make up a short story in English about them.

Give each character something of their own: a job, a habit, something they do. Other people will \
have to tell them apart.

Write it yourself, here on the page. Do not copy a story or use an AI tool, and do not write \
about real people."""

PLAYING = """\
You read a short story, and describe some of its characters without naming them: “the medicine \
student”. Another player, who has read the same story, guesses whom you mean. You guess other \
players' clues too.

A good clue is one that any reader of the story would understand. Strangers guess some clues \
again, so private codes do not count.

The same character can come up more than once. A wrong guess never lowers anyone's base pay."""

DEBRIEF = """\
The stories and clues help researchers to study how people choose words to point at someone, and \
to test whether computer models can follow them."""
