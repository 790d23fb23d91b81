"""An ordinary FastAPI application that knows nothing of Forgium. It takes HOST_TOKEN, and prints its URL."""

import os
import socket
from datetime import date
from decimal import Decimal
from enum import StrEnum
from typing import Annotated, Any

import uvicorn
from fastapi import Depends, FastAPI, HTTPException, Query
from fastapi.security import APIKeyHeader
from pydantic import BaseModel


class Genre(StrEnum):
    NOVEL = "novel"
    POETRY = "poetry"


class Shelf(BaseModel):
    label: str
    lock_password: str
    books: list["Book"] = []


class Book(BaseModel):
    id: int
    title: str
    genre: Genre
    price: Decimal
    due: date | None = None
    extra: dict[str, Any] = {}
    shelf: Shelf


class Search(BaseModel):
    text: str
    limit: int | None = None


SHELF = Shelf(label="B-7", lock_password="open-sesame")
BOOKS = [
    Book(id=41, title="Rayuela", genre=Genre.NOVEL, price=Decimal("18.50"), extra={"copies": 2}, shelf=SHELF),
    Book(id=42, title="Árbol de Diana", genre=Genre.POETRY, price=Decimal("9.10"), due=date(2027, 3, 1), shelf=SHELF),
]


def authorise(key: Annotated[str, Depends(APIKeyHeader(name="X-Library-Key"))]) -> None:
    if key != os.environ["HOST_TOKEN"]:
        raise HTTPException(401)


app = FastAPI(title="Library", dependencies=[Depends(authorise)])


@app.get("/books")
def list_books(genre: Annotated[list[Genre] | None, Query()] = None) -> list[Book]:
    """Lists the catalogue, optionally of some genres."""
    return [book for book in BOOKS if genre is None or book.genre in genre]


@app.get("/books/{book_id}")
def read_book(book_id: int) -> Book:
    """Gives the title, price and shelf of one book."""
    for book in BOOKS:
        if book.id == book_id:
            return book
    raise HTTPException(404)


@app.post("/books/search")
def search_books(search: Search) -> list[Book]:
    return [book for book in BOOKS if search.text in book.title][: search.limit]


@app.delete("/books/{book_id}")
def remove_book(book_id: int) -> None:
    BOOKS.remove(read_book(book_id))


if __name__ == "__main__":
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
