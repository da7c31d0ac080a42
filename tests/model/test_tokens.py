import pytest

from sitefold._model.tokens import estimate_tokens, sampled_tokens, token_units

TEXTS = {
    "prose": "The server reads its settings once, when it starts, and keeps them until it stops.",
    "code": "for (i = 0; i < n; i++) { total += items[i].price * rates[items[i].currency]; }",
    "address": "https://docs.example.com/3.11/library/os.path.html#os.path.join",
    "japanese": "パッケージ管理システムの設定を変更するには、次のコマンドを実行します。",
    "chinese": "如何配置数据库连接池，以及在连接断开时如何自动重试。",
    "russian": "Сервер читает настройки один раз при запуске и хранит их до остановки.",
}
# As XLM-RoBERTa's tokenizer counts them.
REAL = {"prose": 23, "code": 39, "address": 30, "japanese": 16, "chinese": 18, "russian": 18}


@pytest.mark.parametrize("kind", TEXTS)
def test_the_estimate_is_near_a_real_count(kind):
    assert 0.85 <= estimate_tokens(TEXTS[kind]) / REAL[kind] <= 1.6


@pytest.mark.parametrize("copies", [0, 1, 500])
def test_samples_of_a_page_give_nearly_its_estimate(copies):
    text = "\n".join(TEXTS.values()) * copies
    assert sampled_tokens(text) == pytest.approx(estimate_tokens(text), rel=0.1)
    assert sampled_tokens(text.encode()) == pytest.approx(estimate_tokens(text), rel=0.1)


@pytest.mark.parametrize("word", ["plain ", "😀😀😀 ", "語語語 ", "a.B, "])
def test_the_units_of_a_long_text_are_the_sum_of_its_words(word):
    assert token_units(word * 10_000) == 10_000 * token_units(word)
