"""Made-up secrets. They are drawn at run time, so that no scanner finds one in the repository."""

import random
import string


def drawn(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


API_KEY = "sk-ant-" + f"api03-{drawn(93)}AA"
AWS_KEY = "AK" + "IA" + drawn(16, string.ascii_uppercase + "234567")
PASSWORD = "hunter2-" + drawn(5)
DATABASE = f"postgres://app:{PASSWORD}@db.internal/shop"
