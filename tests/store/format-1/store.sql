BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE drafts (
	id VARCHAR(64) NOT NULL, 
	content JSON NOT NULL, 
	updated_at DATETIME NOT NULL, 
	CONSTRAINT pk_drafts PRIMARY KEY (id)
);
CREATE TABLE items (
	id INTEGER NOT NULL, 
	table_id VARCHAR(64) NOT NULL, 
	template TEXT NOT NULL, 
	CONSTRAINT pk_items PRIMARY KEY (id), 
	CONSTRAINT uq_items_table_id UNIQUE (table_id, template), 
	CONSTRAINT fk_items_table_id FOREIGN KEY(table_id) REFERENCES tables (id)
);
INSERT INTO "items" VALUES(1,'4cdf91d0ba86a23b614d89e3bba429d3f3f5d80829032bc154c9a28f41cfd11a','[ENT1] leads by [ENT2].');
CREATE TABLE revisions (
	id INTEGER NOT NULL, 
	item_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	title TEXT NOT NULL, 
	text TEXT NOT NULL, 
	programmes JSON NOT NULL, 
	suggestion JSON, 
	model TEXT, 
	withdrawn BOOLEAN NOT NULL, 
	author TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_revisions PRIMARY KEY (id), 
	CONSTRAINT uq_revisions_item_id UNIQUE (item_id, number), 
	CONSTRAINT fk_revisions_item_id FOREIGN KEY(item_id) REFERENCES items (id)
);
INSERT INTO "revisions" VALUES(1,1,1,'Rainfall','Évry leads by 12.5 mm.','[["ENT1", "SELECT(<Town>, ARGMAX(<Rain>))"], ["ENT2", "MAX(<Rain>)"]]','{"ENT1": "SELECT(<Town>, ARGMAX(<Rain>))", "ENT2": "MAX(<Rain>)"}','sortie',0,'','2026-12-25 06:32:31.973280');
INSERT INTO "revisions" VALUES(2,1,2,'Rainfall','Évry leads by 2.5 mm.','[["ENT1", "SELECT(<Town>, ARGMAX(<Rain>))"], ["ENT2", "DIFF(SELECT(<Rain>, ARGWHERE(<Town>, EQ([ENT1]))), MIN(<Rain>))"]]','{"ENT1": "SELECT(<Town>, ARGMAX(<Rain>))", "ENT2": "MAX(<Rain>)"}','sortie',0,'','2026-12-25 06:32:31.979381');
CREATE TABLE tables (
	id VARCHAR(64) NOT NULL, 
	content JSON NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_tables PRIMARY KEY (id)
);
INSERT INTO "tables" VALUES('4cdf91d0ba86a23b614d89e3bba429d3f3f5d80829032bc154c9a28f41cfd11a','{"format": 1, "title": "Rainfall", "summary_rows": [3], "notes": ["Totals and subheadings take no part in programmes: row 4."], "columns": [{"name": "Town", "type": "text", "texts": ["\u00c9vry", "Ayr", "Rye", "Total"], "amounts": [], "words": ["ayr", "rye", "\u00e9vry"], "codes": [2, 0, 1, -1], "style": {"unit": ["", ""], "decimal_comma": false, "day_first": false, "season": null}}, {"name": "Rain", "type": "number", "texts": ["12.5 mm", "10 mm", "n/a", "22.5 mm"], "amounts": ["10", "12.5"], "words": [], "codes": [1, 0, -1, -1], "style": {"unit": ["", " mm"], "decimal_comma": false, "day_first": false, "season": null}}, {"name": "Day", "type": "date", "texts": ["May 2", "May 9", "June 1", ""], "amounts": ["730972", "730979", "731002"], "words": [], "codes": [0, 1, 2, -1], "style": {"unit": ["", ""], "decimal_comma": false, "day_first": false, "season": [2002, 1]}}]}','2026-12-25 06:32:31.965640');
COMMIT;
