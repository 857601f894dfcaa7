//! The import directions of `docs/architecture.md`.

use std::path::{Path, PathBuf};

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries
        .flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] })
        .filter(|path| path.extension().is_some_and(|ending| ending == "rs"))
        .collect()
}

#[test]
fn each_layer_uses_only_those_below_it() {
    let layers = [
        ("domain", ""),
        ("system", ""),
        ("desktop", "system"),
        ("store", "system domain"),
        ("screen", "system domain"),
        ("agent", "system domain"),
        ("alert", "system domain"),
        ("executor", "system domain"),
        ("service", "system"),
        ("channel", "system domain screen desktop"),
        ("config", "system domain agent alert channel executor"),
        ("daemon", "system domain config store agent alert channel executor"),
        ("control", "config store daemon"),
        ("sim", "system domain screen desktop agent channel config store daemon"),
    ];
    let import = regex::Regex::new(r"crate::(\w+|\{)").unwrap();
    for (layer, allowed) in layers {
        for file in sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(layer)) {
            let text = std::fs::read_to_string(&file).unwrap();
            for used in import.captures_iter(&text) {
                assert!(
                    &used[1] == layer || allowed.split(' ').any(|name| name == &used[1]),
                    "{} uses {}",
                    file.display(),
                    &used[1]
                );
            }
            let impure = ["std::fs", "std::io", "std::process", "::now()", "rusqlite"]
                .into_iter()
                .find(|name| text.contains(name));
            assert!(layer != "domain" || impure.is_none(), "{} uses {impure:?}", file.display());
        }
    }
}
