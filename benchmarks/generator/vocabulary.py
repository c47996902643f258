"""An endless vocabulary, ranked by how often each word is used: English first, then identifiers, paths and hashes."""

from functools import lru_cache
from random import Random

_GLUE = """the to a and is in of for it that this with on be not we I now if as are from so but when will can all by
should which or let me only at an also then has no was each there use one have before after into new first any same
because instead does still both here its these more already without just where would what need than them up out"""
_NOUNS = """test file function error session change code config value type path line case command user check data
state message request field method branch commit list result name package string output build server client context
handler response module option step issue query table index cache token key event log hook model schema service route
component script flag version directory input format limit timeout retry policy job queue worker task column record
entry status header body payload interface struct class variable constant argument parameter callback promise thread
lock channel buffer stream socket port address host domain proxy gateway endpoint middleware controller view template
layout page form button modal dialog menu panel tab row cell grid chart image icon font colour theme style selector
account profile role permission scope secret password signature certificate cookie invoice order payment refund price
discount customer product basket stock shipment subscription plan report metric trace span alert dashboard migration
transaction constraint snapshot backup replica cluster node container volume bucket region pipeline workflow release
artifact dependency library plugin adapter factory builder parser lexer encoder decoder validator formatter renderer
scheduler listener observer fixture mock assertion coverage benchmark regression warning exception failure deadline
interval duration timestamp offset cursor batch chunk segment prefix suffix pattern filter range count total size
length width height depth level priority weight score threshold quota budget history checkpoint manifest registry
repository workspace project folder document comment label title summary detail preview draft notification email
locale currency calendar strategy fallback default setting environment platform device browser terminal keyboard"""
_VERBS = """add update fix run read write remove return create set get call make keep move load save parse handle find
show pass fail look start stop open close send receive fetch build render validate verify resolve merge split rename
replace extract convert encode decode sort group skip ignore enable disable register reset refresh restore delete
insert append compare compute apply wrap expose import export deploy install upgrade migrate refactor simplify
document explain review debug measure track watch wait cancel allow reject require support avoid prevent ensure"""
_ADJECTIVES = """existing current empty missing old next last main local remote shared private public internal invalid
optional unused duplicate stale slow fast large small simple nested async pending active hidden temporary initial
final raw partial global static dynamic legacy custom primary secondary unique latest previous broken flaky safe"""
_CHINESE = """請 把 這個 的 在 和 之後 之前 已經 需要 可以 應該 如果 因為 所以 修正 新增 移除 檢查 更新 測試 設定
錯誤 檔案 函式 資料庫 快取 登入 訂單 付款 發票 搜尋 索引 效能 逾時 重試 欄位 畫面 按鈕 部署 伺服器 權限 通知
報表 排程 備份 時區"""
_SYLLABLES = [start + end for start in (*"bcdfghklmnprstvz", "br", "ch", "st", "tr") for end in "aeiou"]

NOUNS, VERBS, ADJECTIVES, CHINESE = _NOUNS.split(), _VERBS.split(), _ADJECTIVES.split(), _CHINESE.split()
EXTENSIONS = ("py", "ts", "go", "tsx", "rs", "md", "json", "sql", "yaml", "sh")


def _everyday_words() -> list[str]:
    """The four lists woven together, each keeping its own order."""
    lists = ((_GLUE.split(), 1.3), (NOUNS, 2.2), (VERBS, 4.0), (ADJECTIVES, 9.0))
    ranked = [(n * spacing + spacing**2, word) for words, spacing in lists for n, word in enumerate(words)]
    endings = [(NOUNS, "s"), (VERBS, "s"), (VERBS, "ing"), (VERBS, "ed")]
    inflected = [(w if end == "s" else w.removesuffix("e")) + end for words, end in endings for w in words]
    return list(dict.fromkeys([*(word for _, word in sorted(ranked)), *inflected]))


_EVERYDAY = _everyday_words()


@lru_cache(maxsize=300_000)
def _rare_word(rank: int) -> str:
    random = Random(rank)
    choice = random.choice
    verb, adjective, noun, other = choice(VERBS), choice(ADJECTIVES), choice(NOUNS), choice(NOUNS)
    coined = "".join(random.choices(_SYLLABLES, k=random.randint(2, 4))) + choice(("", "n", "r", "l", "x", "s"))
    forms = (
        coined,
        coined.title(),
        f"{verb}{noun.title()}",
        f"`{verb}{adjective.title()}{noun.title()}()`",
        f"{noun}_{other}",
        f"`{verb}_{coined}_{noun}`",
        f"{noun.title()}{other.title()}",
        f"{adjective}_{noun}".upper(),
        f"src/{noun}/{coined}.{choice(EXTENSIONS)}",
        f"{noun}_{other}.{choice(EXTENSIONS)}:{random.randint(1, 900)}",
        f"{random.getrandbits(48):012x}"[: choice((7, 7, 12))],
        str(random.randint(2, 10 ** random.randint(2, 5))),
    )
    return choice(forms)


def words(random: Random, count: int) -> list[str]:
    """Words by the Zipf-Mandelbrot law, with exponent 1.35. The tail has no end, so more text has more words."""
    draw, known = random.random, len(_EVERYDAY)
    ranks = [int(8 * (1 - draw()) ** (-1 / 0.35)) - 8 for _ in range(count)]
    return [_EVERYDAY[rank] if rank < known else _rare_word(rank) for rank in ranks]
