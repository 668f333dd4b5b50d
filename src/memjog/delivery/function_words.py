"""Words that say nothing, in languages other than English, whose own the index leaves out.

Among memories that are mostly in English they are rare, and so would pass for telling ones.
"""

from __future__ import annotations

import re

_BY_LANGUAGE = {
    "Dutch": """aan als bij dat de deze die dit een en er geen het ik je kan kun maar met moet naar niet nog om ook op
        te uit van voor wat we wordt zijn""",
    "French": """au aux avec ce cette dans de des du elle en est et il j je l la le les mais n ne nous ou par pas peux
        plus pour qu que qui se sont sur tu un une vous à ça""",
    "German": """aber als auch auf aus bei bitte das dass dem den der des die du ein eine einen einer es für ich im ist
        kann kannst mich mir mit muss nach nicht noch nur oder sich sie sind und von wenn werden wie wir wird zu zum""",
    "Italian": """al anche che ci come con da dei del della di e gli ha il l la le lo ma mi nel non per più puoi questo
        se si sono su un una è""",
    "Portuguese": """ao com da das de dos e em essa esse esta está eu isso mais mas na não o os ou para pode por que se
        sem ser são um uma você é""",
    "Russian": """а бы в вот все да для до если же за и из или к как ли мне мы на не нет но о от по с так то только ты у
        уже что это я""",
    "Spanish": """al como con de del el en es esta este esto está hay la las lo los más o para pero por puedes que se
        si sin son su un una y ya""",
}
_WORDS = [frozenset(words.split()) for words in _BY_LANGUAGE.values()]
_LEAST_DISTINCT, _LEAST_SHARE = 2, 0.15


def without_function_words(text: str) -> str:
    """Only those of a language that the text is plainly in: `die` and `os` mean something in English."""
    words = re.findall(r"\w+", text.lower())
    found = max(([word for word in words if word in known] for known in _WORDS), key=len)
    idle = set(found)
    if len(idle) < _LEAST_DISTINCT or len(found) < _LEAST_SHARE * len(words):
        return text
    return re.sub(r"\w+", lambda word: "" if word[0].lower() in idle else word[0], text)
