"""Words that hint at a cell's role, in several languages. They are matched in lower case."""

import re

from cellrole_converters.features.field_names import FIELD_NAMES

TOTAL, STATISTIC, TABLE, NOTE, UNIT, HEADING, KEY, CALENDAR, LINKING, RESULT, FIELD = (1 << bit for bit in range(11))
TOPICS = 11

_WORDS = {
    TOTAL: """total totals totaled subtotal subtotals tot ttl sum overall totale totali totaux totales totaal totalt
        totais ensemble somme suma soma summe summa gesamt insgesamt zusammen gesamtsumme zwischensumme razem ogółem
        celkem yhteensä toplam összesen итого всего σύνολο المجموع مجموع الإجمالي إجمالي الاجمالي اجمالي الجملة""",
    STATISTIC: """average averages avg ave mean median net all balance cumulative max min maximum minimum difference
        change variance ytd moyenne tous toutes solde promedio media média todos todas durchschnitt mittelwert alle
        saldo gemiddelde среднее متوسط""",
    TABLE: """table tab figure fig chart exhibit appendix annex schedule report summary statement statistics list
        tableau graphique annexe tabla cuadro gráfico tabela quadro tabella tavola tabelle abbildung übersicht tabel
        tabell таблица جدول""",
    NOTE: """note notes footnote footnotes source sources see please includes excludes including excluding represents
        copyright contact http https www updated revised preliminary provisional nb champ lecture remarque fuente
        fuentes nota notas fonte quelle quellen anmerkung anmerkungen hinweis stand bron källa источник примечание
        المصدر ملاحظة ملاحظات""",
    UNIT: """percent percentage pct thousand thousands million millions billion billions dollars euros eur usd unit
        units per milliers milliards pourcentage unité miles millones porcentaje unidades prozent tausend mio anzahl
        الوحدة نسبة بآلاف بالمليون ريال""",
    HEADING: """name type number description amount price value quantity qty rate status category item address phone
        email city state country region volume cost count comments sex nom nombre valeur taux libellé pays valor tasa
        país wert land nome عدد""",
    KEY: """id code codes no key rank zip date year month week day time hour period age année mois jour période âge rang
        año mes día fecha edad código jahr monat datum alter nr anno ano codice السنة رمز""",
    CALENDAR: """january february march april may june july august september october november december jan feb mar apr
        jun jul aug sep sept oct nov dec monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri
        sat sun quarter qtr q fy janvier février mars avril mai juin juillet août septembre octobre novembre décembre
        trimestre enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre januar
        februar märz juni juli oktober dezember quartal""",
    LINKING: """the of by and for in to is are was were be not with from as on this that de des du la le les par et en
        selon est sont el los las por y según del der die das und nach von für im ist sind di e في من حسب""",
    RESULT: """gross profit loss margin surplus deficit ebit ebitda ebt earnings income excess ending closing combined
        consolidated grand résultat bénéfice marge excédent resultado beneficio utilidad lucro ergebnis gewinn
        überschuss risultato utile resultaat winst прибыль""",
}
# Chinese and Japanese set no spaces between words.
_UNSPACED = {
    TOTAL: "合計|合计|総数|総計|总计|總計|小計|小计|^計$|합계|(?:总额|总和|汇总)$",
    RESULT: "利润|利益|净额|净值|毛利|结余",
    FIELD: "^.{0,4}(?:序号|名称|[姓氏品]名|日期|时间|金[额額]|数量|单价|[项科]目|类[别型]|部门|规格|摘要|内容|状态)$",
    STATISTIC: "平均",
    TABLE: "^第?9*表|^図|^图",
    NOTE: "^[(（]?注|資料|出典|出所|来源|備考|备注|※",
    UNIT: "単位|单位|[千万億]円",
    KEY: "コード|番号|代码|编号|年度",
    CALENDAR: "9[年月]|平成|令和|昭和",
}
# These two are matched against shapes, in which every digit is a 9.
PAGE_NUMBER = re.compile(
    r"\b(?:page|pg|seite|p[aá]gina|pág)\b[\s.:#]{0,4}9|^9{1,4} of 9{1,4}$|第9{1,4}页", re.IGNORECASE
)
PIVOT_CAPTION = re.compile(
    r"(?:sum|count|average|max|min) of |(?:row|column) labels$|values$|\((?:all|blank|multiple items)\)$|"
    r"(?:somme|nombre|suma|cuenta) de |(?:summe|anzahl) von |(?:求和|计数)项",
    re.IGNORECASE,
)

_TOPIC_OF = {word: topic for topic, words in _WORDS.items() for word in words.split()}
_UNSPACED_PATTERNS = [(topic, re.compile(pattern)) for topic, pattern in _UNSPACED.items()]
_FIRST_CJK_CHARACTER = "\u2e80"
_WORD = re.compile(r"[^\W\d_]+")


def plain(label: str) -> str:
    """Put a label in lower case, and strip the spaces and signs around it."""
    return label.lower().strip(" \xa0:.-–*")


def without_total(label: str) -> str:
    """Give what a label such as "Total assets" is the total of."""
    return plain(" ".join(word for word in label.split() if _TOPIC_OF.get(plain(word).replace("-", "")) != TOTAL))


def topics_of(text: str) -> tuple[int, int]:
    """Give the topics of all the words of a text, and those of its first word, as bit sets."""
    words = _WORD.findall(text.lower())
    if not words:
        return 0, 0
    found = 0
    for word in _TOPIC_OF.keys() & words:
        found |= _TOPIC_OF[word]
    if words[-1].removesuffix("s") in FIELD_NAMES or words[-1] in FIELD_NAMES:  # the last noun says what kind
        found |= FIELD
    first = _TOPIC_OF.get(words[0], 0)
    if not text.isascii() and max(text) > _FIRST_CJK_CHARACTER:
        unspaced = "".join(text.split())
        first |= sum(topic for topic, pattern in _UNSPACED_PATTERNS if pattern.search(unspaced))
    return found | first, first
