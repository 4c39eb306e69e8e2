"""Every tool, and what it may do."""

from agents.ask import facts
from agents.ask.tool import Tool, after_search, always, never
from agents.ask.toolbox import agenda, arithmetic, files, own_files, replies, stocks, summary, tables, talk, tasks, web

_TOOLS = [
    Tool(own_files.search_documents),
    Tool(own_files.read_around, available=after_search),
    Tool(tables.query_table, outside=True, private=True, available=after_search),
    Tool(agenda.get_agenda, outside=True, private=True),
    Tool(arithmetic.calculator),
    Tool(tasks.add_task, writes=True),
    Tool(tasks.mark_item, writes=True, outside=True, private=True),
    Tool(facts.remember, available=facts.may_remember),
    Tool(files.write_file, writes=True),
    Tool(files.read_file, outside=True, private=True),
    Tool(summary.summarise, outside=True, private=True),
    Tool(stocks.get_stock_data, sends=stocks.from_web),
    # The web is no model's choice: it is tried when the user says so, or when their own files have no answer.
    Tool(web.web_search, sends=always, outside=True, available=never),
    Tool(talk.talk),
    Tool(replies.cannot),
    Tool(replies.answer, available=replies.has_evidence),
    Tool(replies.not_found, available=replies.has_evidence),
]
TOOLS = {tool.name: tool for tool in _TOOLS}
SEARCH, TABLE, AGENDA, CALCULATOR, WEB = "search_documents", "query_table", "get_agenda", "calculator", "web_search"
