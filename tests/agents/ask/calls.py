"""Short ways to write a scripted model's calls."""

NOT_FOUND = ("not_found", {})


def search(query):
    return "search_documents", {"query": query}


def query(sql):
    return "query_table", {"sql": sql}


def calculate(expression):
    return "calculator", {"expression": expression}


def answer(text, *sources):
    return "answer", {"text": text, "sources": list(sources)}


def add_task(title, words="", when="any time"):
    return "add_task", {"title": title, "words": words, "when": when}
