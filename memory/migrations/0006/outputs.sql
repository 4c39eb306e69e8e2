-- Every page that is drawn lists the files of several agents.
CREATE INDEX outputs_by_agent ON outputs (agent, path);
