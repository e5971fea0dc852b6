from unified_factuality.cli.main import uf

if __name__ == "__main__":
    uf()
