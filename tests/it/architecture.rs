//! The direction of imports, as docs/architecture.md states it.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use syn::visit::{self, Visit};

/// A module may import its own room, and the rooms on earlier lines.
const ROOMS: [&[&str]; 10] = [
    &["domain::object"],
    &["domain::store"],
    &["domain::answer"],
    &["domain::providers"],
    &["domain::diagnosis"],
    &["domain::workload"],
    &["fleet"],
    &["source", "service"],
    &["api"],
    &["cli"],
];

/// Every path that a file names, in `use` lines and in code.
#[derive(Default)]
struct Paths {
    prefix: Vec<String>,
    found: Vec<Vec<String>>,
}

impl Visit<'_> for Paths {
    fn visit_use_path(&mut self, path: &syn::UsePath) {
        self.prefix.push(path.ident.to_string());
        visit::visit_use_path(self, path);
        self.prefix.pop();
    }

    fn visit_use_name(&mut self, name: &syn::UseName) {
        self.found.push([&self.prefix[..], &[name.ident.to_string()]].concat());
    }

    fn visit_use_rename(&mut self, name: &syn::UseRename) {
        self.found.push([&self.prefix[..], &[name.ident.to_string()]].concat());
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.found.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    // Inline modules are unit tests, and `pub(super)` imports nothing.
    fn visit_item_mod(&mut self, _: &syn::ItemMod) {}
    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

fn read_modules(folder: &Path, parent: &[String], modules: &mut BTreeMap<Vec<String>, Paths>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let module = [parent, &[path.file_stem().unwrap().display().to_string()]].concat();
        if path.is_dir() {
            read_modules(&path, &module, modules);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let file = syn::parse_file(&fs::read_to_string(&path).unwrap()).unwrap();
            modules.entry(module).or_default().visit_file(&file);
        }
    }
}

/// For each module under `src`, the others that it imports.
fn imports() -> BTreeMap<String, BTreeSet<String>> {
    let mut modules = BTreeMap::new();
    read_modules(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &[], &mut modules);
    let resolve = |from: &[String], path: &[String]| {
        let mut module = from.to_vec();
        for segment in path {
            match segment.as_str() {
                "crate" => module.clear(),
                "super" => drop(module.pop()),
                "self" => {}
                _ => module.push(segment.clone()),
            }
        }
        while !modules.contains_key(&module) {
            module.pop()?;
        }
        (module != from).then(|| module.join("::"))
    };
    let imported = |from, paths: &Paths| paths.found.iter().filter_map(|path| resolve(from, path)).collect();
    modules.iter().map(|(module, paths)| (module.join("::"), imported(module, paths))).collect()
}

#[test]
fn imports_point_only_to_earlier_rooms() {
    let room_of = |module: &str| {
        let mut rooms =
            ROOMS.iter().enumerate().flat_map(|(level, rooms)| rooms.iter().map(move |room| (level, *room)));
        rooms.find(|(_, room)| format!("{module}::").starts_with(&format!("{room}::")))
    };
    let mut checked = 0;
    for (module, imported) in
        imports().iter().filter(|(module, _)| !["lib", "main", "domain"].contains(&module.as_str()))
    {
        let own = room_of(module).unwrap_or_else(|| panic!("{module} is in no room"));
        for other in imported {
            assert!(
                room_of(other).is_some_and(|room| room == own || room.0 < own.0),
                "{module} imports {other}"
            );
            checked += 1;
        }
    }
    assert!(checked > 300, "only {checked} imports were found");
}

#[test]
fn no_modules_of_the_domain_import_each_other() {
    let mut left = imports();
    left.retain(|module, _| module.starts_with("domain::"));
    // Take away what imports nothing that is left, and what nothing left imports. Only cycles remain.
    while let Some(free) = left.keys().find(|module| {
        !left[*module].iter().any(|other| left.contains_key(other))
            || !left.values().any(|imported| imported.contains(*module))
    }) {
        left.remove(&free.clone());
    }
    assert!(left.is_empty(), "these are in a cycle: {:?}", left.keys());
}

#[test]
fn the_service_knows_nothing_of_http() {
    let mut modules = BTreeMap::new();
    read_modules(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &[], &mut modules);
    modules.retain(|module, _| module[0] == "service");
    assert!(modules.len() > 5, "only {:?} were found", modules.keys());
    for (module, paths) in &modules {
        for path in &paths.found {
            let is_http = ["axum", "http", "hyper", "reqwest", "tower", "utoipa_axum"]
                .iter()
                .any(|library| path[0] == *library || path[0].starts_with(&format!("{library}_")));
            assert!(!is_http, "{} uses {}", module.join("::"), path.join("::"));
        }
    }
}
