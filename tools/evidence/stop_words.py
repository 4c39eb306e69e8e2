"""Words that say nothing about a text's subject, in the languages whose questions Daybreak is tested on."""

_ENGLISH = """
a about after again all also am an and another any are as at be because been before being between both but by can
could did do does doing done during each for from had has have having he her here hers him his how i if in into is it
its just many may me might more most much must my no nor not of off on once one only onto or other our out over own s
same shall she should so some such t than that the their them then there these they this those through to too under
until up upon very was we were what when where whether which while who whom whose why will with within would you your
according although however kind meanwhile since though type
"""
_GERMAN = """
aber als auch auf aus bei das dass dem den der des die diese diesem diesen dieser dieses durch ein eine einem einen
einer eines er es für gab gibt haben hat hatte hatten heisst hiess
ihr ihre im ist mit nach nicht noch oder sein seine seiner sich
sie sind über um und vom von vor wann waren warum welche welchem welchen welcher welches wem wen wer werden wessen wie
viel viele wird wo wodurch wofür womit worden wurde wurden zu zum zur
"""
_SPANISH = """
al como cómo con cual cuál cuáles cuando cuándo cuánta cuántas cuánto cuántos de del donde dónde el él en entre eran
es esta está este esto fue fueron ha había han la las le lo los más para pero por que qué quien quién quiénes se ser
sobre su sus tiene un una y
"""
_CHINESE = "什么 么时 时候 多少 哪个 哪一 哪位 哪里 哪些 哪种 是什 是谁 为什 怎么 如何 一个 有多 在哪 是哪 是多"

BY_LANGUAGE = {"en": frozenset(_ENGLISH.split()), "de": frozenset(_GERMAN.split()), "es": frozenset(_SPANISH.split())}
STOP_WORDS = frozenset(_CHINESE.split()).union(*BY_LANGUAGE.values())
