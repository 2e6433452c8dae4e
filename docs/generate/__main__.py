from docs.generate import generated

for path, text in generated().items():
    path.write_text(text, "utf-8")
    print(path)
