from schemacheck.cli.main import run

run()
