PRAGMA application_id = 1953788791;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE results (
    run INTEGER NOT NULL REFERENCES runs, vector TEXT NOT NULL, op TEXT NOT NULL,
    grid TEXT NOT NULL, parameters TEXT NOT NULL, inputs TEXT NOT NULL, status TEXT NOT NULL,
    reason TEXT NOT NULL, on_device INTEGER NOT NULL, pcc REAL, seconds REAL, torch_seconds REAL,
    UNIQUE (run, vector)
);
INSERT INTO "results" VALUES(1,'relu-6a8e5e5e4704','relu','values','{"data": "large_mean", "dtype": "bfloat4_b"}','[[[65, 67], "bfloat4_b", "large_mean"]]','passed','',1,1.0,NULL,NULL);
INSERT INTO "results" VALUES(1,'relu-b58f2a760765','relu','every_bfloat16','{"dtype": "float32"}','[[[256, 256], "float32", "patterns"]]','passed','',1,1.0,NULL,NULL);
CREATE TABLE runs (
    id INTEGER PRIMARY KEY, started TEXT NOT NULL, finished TEXT,
    request TEXT NOT NULL, environment TEXT NOT NULL
);
INSERT INTO "runs" VALUES(1,'2027-01-02T17:22:18+00:00','2027-01-02T17:22:18+00:00','{"targets": ["relu"], "suite": "full", "where": [], "limit": 2, "seed": 0, "vectors": [], "backend": "cpu", "candidates": [], "timeout": 60.0, "perf": false, "folder": "."}','{"commit": null, "ttnn_ops": "0.1.0", "python": "3.11.7", "torch": "2.13.0+cpu", "llvmlite": "0.50.0", "numpy": "2.4.6", "machine": "Linux"}');
COMMIT;
