"""Every tool, and what it may do. Without a model, the first one that applies is taken."""

from agents.ask.tool import Tool, always
from agents.ask.toolbox import agenda, arithmetic, facts, files, lookup, stocks

_TOOLS = [
    Tool(files.write_file, writes=True, applies=files.write_applies, narrow=files.narrow_write, follows=True),
    Tool(arithmetic.calculator, applies=arithmetic.applies, narrow=arithmetic.narrow, follows=True),
    Tool(facts.recall_facts, private=True, available=facts.any_kept, applies=facts.applies, narrow=lookup.narrow),
    Tool(files.read_file, outside=True, private=True, applies=files.read_applies, narrow=files.narrow_read),
    Tool(stocks.get_stock_data, sends=stocks.from_web, applies=stocks.applies, narrow=stocks.narrow),
    Tool(agenda.get_agenda, outside=True, private=True, applies=agenda.applies, narrow=agenda.narrow),
    Tool(
        lookup.search_documents,
        outside=True,
        private=True,
        available=lookup.has_documents,
        applies=lookup.documents_apply,
        narrow=lookup.narrow,
    ),
    Tool(lookup.web_search, sends=always, outside=True, applies=lookup.web_applies, narrow=lookup.narrow),
]
TOOLS = {tool.name: tool for tool in _TOOLS}
