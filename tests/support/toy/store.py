import os

from ccr.sources import sqlite
from ccr.sources.discovery import Location, digest
from ccr.sources.store import Store


def stores(account):
    return [Toy(account, os.path.join(account.folder, "toy.db"))]


class Toy(Store):
    def discover(self, found):
        with sqlite.reading(self.root) as db:
            for id, updated in db.execute("SELECT id, updated FROM chats"):
                found.locations.append(Location(id, digest(updated), self.root, 100, updated))

    def decode(self, location, out):
        with open(os.path.expanduser("~/decoded"), "a") as log:
            print(location.id, file=log)
        with sqlite.reading(self.root) as db:
            query = "SELECT folder, asked, answered FROM chats WHERE id = ?"
            out.facts.cwd, asked, answered = db.execute(query, (location.id,)).fetchone()
        out.prompt(asked, location.modified)
        out.reply(answered, location.modified)
