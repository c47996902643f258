import json
from contextlib import suppress

import pytest

from ccr.masking import FEW, Masker, rules, signs
from support.secrets import API_KEY, AWS_KEY, DATABASE, PASSWORD, drawn

HEX = drawn(32, "0123456789abcdef")
KEY_LINES = f"{drawn(64)}\n{drawn(63)}"
BEGIN = "-----BEGIN RSA PRIVATE" + " KEY-----"


def mask(text):
    return Masker()(text)


@pytest.mark.parametrize(
    ("around", "secret"),
    [
        ("use {} now", API_KEY),
        ("金鑰是{}。", API_KEY),
        ("a\0b\0 {} # gitleaks:allow", "AIza" + drawn(35)),
        ("A\0{}\0", "gsk_" + drawn(52)),
        ("İİİ password: {}\n", "hunter2"),
        ("émoji 🎉 {} here", "gsk_" + drawn(52)),
        ("it began {}", API_KEY[:40]),
        ("id {}.", AWS_KEY),
        ("AWS_SECRET_ACCESS_KEY={}", "/" + drawn(39)),
        ("postgres://app:{}@db.internal/shop", "p@ss"),
        ("redis://:{}@localhost", "letmein"),
        ("DB_PASSWORD={}\nNEXT=1", "letmein"),
        ("export DB_PASS='{}'", "$3cr3t!"),
        ('{{"password": "{}"}}', "letmein"),
        ("  password: {}\n", "hunter2"),
        ("my password is {}.", "hunter2"),
        ("psql --password {} db", "hunter2"),
        ("mysql -u root -p{} db", "letmein"),
        ("curl -s -u admin:{} localhost", "letmein"),
        ("api_key: {}", HEX),
        ("Set the password DB_PASSWORD={}", "abc&Zq9;1(xk"),
        ("POSTGRES_PASSWORD: {}", "letmein"),
        ('JWT_SECRET: "{}"', "two plain words"),
        ("**Password:** {}", "Xk29fjq1"),
        ('os.environ["API_KEY"] = "{}"', HEX),
        ('API_KEY: str = "{}"', HEX),
        ("API_KEY_2={}", HEX),
        (r"{{\"password\": \"{}\"}}", "letmein"),
        ("CREATE USER a WITH PASSWORD '{}';", "Xk29fjq1"),
        ("Server=db;Pwd={};", "Xk29fjq1"),
        ("https://{}@github.com/a/b", HEX),
        ("curl -s \\\n -u admin:{} x", "letmein"),
        ("STRIPE_KEY={}", HEX),
        ("token: {}", "kq7zxw21pf9ab4mn"),
        ("https://host/cb?access_token={}&page=2", HEX),
        ('curl -H "Authorization: Bearer {}"', drawn(40)),
        (BEGIN + "\n{}", KEY_LINES),
        ("DB_PASSWORD={}", "Blue(42)sky"),
        ("DB_PASSWORD={}", "pear.tree"),
        ("ADMIN_PW={}", "letmein"),
        ('{{"password": "{}"}}', "Open Sesame 42"),
        ('{{"pass":"{}"}}', "Zebra77x"),
        ("spring.datasource.password={}", "letmein"),
        ("define('DB_PASSWORD', '{}');", "Xk29fjq1"),
        ("- name: DB_PASSWORD\n  value: {}", "letmein"),
        ("{{name: DB_PASSWORD, value: {}}}", "Xk29fjq1"),
        ("- name: DB_PASS\n  value: {}", "Xk29fjq1"),
        ("  12\trequirepass {}", "Xk29fjq1"),
        ('db.createUser({{ user: "app", pwd: "{}" }})', "Xk29fjq1"),
        ("props.put('password', '{}')", "Xk29fjq1"),
        ("spring.datasource.password={}", "my_db_pw"),
        ("machine example.com login app password {}", "letmein"),
        ("db:\n  password: {}\n  port: 5432", "marmalade"),
        ("the password is `{}`.", "marmalade"),
        ("DB_PASS\t= '{}'", "пароль🔑"),
        ("<password>{}</password>", "123456a"),
        ("run --pass {} now", "123456a"),
        ("token: {}", "a3f9c2e1b7d4"),
        ("the secret is {}", "a3f9c2e1b7d4"),
        ("sshpass -p {} ssh host", "letmein"),
        ("redis-cli -h cache -a {} ping", "letmein"),
        ("CREATE USER a IDENTIFIED BY '{}';", "letmein"),
        ("Authorization: Bearer {}", HEX),
        ("Authorization: Token {}", HEX),
        ('DB_PASSWORD_PROD="{}"', "my dog rex2"),
        ('login("password", "{}")', "my dog rex2"),
        ("postgres://app:{}@db", "Win\\ter2024x"),
        ("VCENTER_PASSWORD={}", "marmalade"),
        ("EXCHANGE_PASSWORD={}", "marmalade"),
        ('env["DB_PASSWORD_PROD"] = "{}"', "my dog rex2"),
        ('API_TOKEN="{}"', "Bot Xk29fjq1Lm83"),
        ("localhost:5432:shop:app:{}", "letmein"),
        ("requirepass {}\n", "letmein"),
        ("A temporary password is generated for root@localhost: {}", "Xk29fjq1"),
    ],
)
def test_a_secret_is_hidden_and_nothing_else(around, secret, tmp_path):
    masked = mask(around.format(secret))
    assert masked == around.format("[masked]")
    assert mask(masked) == masked
    if not any(rules.possible_keys(secret)) and mask(secret) == secret:
        assert signs.are_in(around.format(secret))
        once = json.dumps({"text": "a line\n" + around.format(secret), "more": 1}, separators=(",", ":"))
        for raw in (once, json.dumps(once)):
            (tmp_path / "raw").write_text(raw)
            with suppress(signs.NeedsDecodingError):
                assert mask("".join(signs.passages_in(str(tmp_path / "raw")))).count("[masked]") == 1, raw
                assert any(secret in text for text in signs.passages_in(str(tmp_path / "raw"))), raw


@pytest.mark.parametrize(
    "text",
    [
        f"commit {drawn(40, '0123456789abcdef')} and sha256:{HEX}{HEX}",
        "session 0a1b2c3d-1111-4222-8333-444455556666, toolu_01" + drawn(22),
        f'"integrity": "sha512-{drawn(86)}=="',
        f"cache key: {HEX}, CACHE_KEY={HEX}, API_KEY_ID={HEX}",
        'the password is base64-encoded; secret = sha256sum; input("Password:").strip("x"); "password": "Password"',
        "token = response.headers.get('X-Token'); password = getpass(); api_key = os.environ['API_KEY2']",
        'password: string\nPassword string `json:"password"`\ndef f(password: str, secret: bytes)',
        "DB_PASSWORD=${DB_PASSWORD} API_KEY=<your-key> TOKEN=$TOKEN PWD=/home/me",
        "--- PASS: TestRetry2Times (0.01s)\nmax_tokens=4096\ncat /etc/passwd file2.txt",
        "postgres://user:$PASS@localhost and http://localhost:8080/@me and git@host:a/b",
        "DB_PASSWORD=os.getenv('A') B_PASSWORD=settings.DB_PASSWORD, C_PASSWORD=prompt() D_PASSWORD=process.env.X",
        "- name: DB_PASSWORD\n  valueFrom:\nset requirepass in the file; first pass: 10ms2x; pw = get()",
        '"password": "must have at least 8 characters"',
        "Buffer.from(password, 'base64'); ['password', 'password2']; this.state.password=newPassword",
        '{"pwd": "/Users/me/app2", "pass": "test_h264_decode", "status": "PASS", "value": 0.97}',
        "app.js:5432:10:error:unused\ngrep requirepass redis.conf\n[sudo] password for bob: python3 is there",
        "  password: boolean\n  password: hashed\n  password: entered,\n  password: Optional\nthe password is stored",
        "isLogin ? 'password' : 'username'; isNew ? 'new-password' : 'current-password'; RENDER_PASS = 'shadow'",
        "{ confirmPassword: 'Confirm', FORGOT_PASSWORD: '/forgot-password', password: '#password' }",
        "'password' => 'required|min:8', 'password' => 'nullable', password: user1Password,",
        "check password: failed\nvalidates password: passed",
        "docker run --name mariadb -d -p3306:3306",
        "pip install sk-learn-extras-for-pandas2",
    ],
)
def test_hashes_ids_and_code_are_left_alone(text):
    assert mask(text) == text


def test_a_secret_that_is_recognised_once_is_hidden_everywhere_and_counted_once():
    texts = [f"try {PASSWORD} then", DATABASE, "postgres://postgres:postgres@db runs postgres"]
    masker = Masker()
    masker.learn("\n".join(texts))
    assert list(map(masker, texts)) == [
        "try [masked] then",
        "postgres://app:[masked]@db.internal/shop",
        "postgres://postgres:[masked]@db runs postgres",
    ]
    assert masker.count == 2


@pytest.mark.parametrize(
    ("given", "word"),
    [
        ('ACTION_PASSWORD = "{}"', "reset_password"),
        ('FIELD_PASSWORD = "{}"', "confirmPassword"),
        ('login(password="{}")', "invalid"),
        ("mysql://{0}:{0}@db", "webshop"),
        ("DB_USER={0}\nDB_PASSWORD={0}", "my_app"),
    ],
)
def test_a_value_that_is_also_a_name_or_a_stand_in_is_hidden_only_where_it_is_given(given, word):
    masker = Masker()
    assert "[masked]" in masker(given.format(word))
    assert masker(f"I fixed {word}()") == f"I fixed {word}()"


def test_a_short_word_or_a_number_is_not_hidden_inside_a_longer_one():
    masker = Masker()
    masker.learn("A_PASSWORD=winter B_PASSWORD=846291")
    assert masker("wintering, midwinter, a846291f, -pwinter, 846291") == (
        "wintering, midwinter, a846291f, -p[masked], [masked]"
    )


@pytest.mark.parametrize(
    "password", ["BlueHorseStaple", "mysecretpassword", "correct horse battery", "пароль123", "marmalade", "blue_horse"]
)
def test_a_password_made_of_words_is_known_elsewhere(password):
    masker = Masker()
    masker.learn(f'DB_PASSWORD="{password}"')
    assert masker(f"try {password} then") == "try [masked] then"


def test_each_of_many_secrets_is_known_elsewhere():
    passwords = [f"X{number}kfjq7z" for number in range(FEW + 1)]
    masker = Masker()
    masker.learn("\n".join(f"DB_PASSWORD={one}" for one in passwords))
    assert {masker(f"try {one} then") for one in passwords} == {"try [masked] then"}


def test_an_id_that_begins_with_a_date_does_not_load_the_rule_set():
    uuid = "7c1e9a52-3f08-4b6d-9e27-d41a5c80b3f6"
    assert list(rules.possible_keys(f"heroku: {uuid}, session: 2026-01-22-{uuid}")) == [uuid[-11:]]
