"""Every tool, and what it may do."""

from agents.ask.tool import Tool, always
from agents.ask.toolbox import agenda, arithmetic, files, own_files, stocks, summary, tables, talk, tasks, web

_TOOLS = [
    Tool(own_files.answer, reads=always),
    Tool(tables.query_table, outside=True, private=True),
    Tool(agenda.get_agenda, outside=True, private=True),
    Tool(arithmetic.calculator, reads=arithmetic.lacks_numbers),
    Tool(summary.summarise, outside=True, private=True),
    Tool(tasks.add_task, writes=True),
    Tool(files.read_file, outside=True, private=True),
    Tool(files.write_file, writes=True),
    Tool(stocks.get_stock_data, sends=stocks.from_web),
    Tool(web.web_search, sends=always, outside=True),
    Tool(talk.talk),
]
TOOLS = {tool.name: tool for tool in _TOOLS}
ANSWER, TABLE, AGENDA, CALCULATOR, WEB, TALK = "answer", "query_table", "get_agenda", "calculator", "web_search", "talk"
# The web is no guess at what a request means: it is tried when the user says so, or their own things have no answer.
CHOICES = [name for name in TOOLS if name != WEB]
