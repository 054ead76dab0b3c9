//! The paths from a deletion's target down to its blockers, merged into one tree.

use console::Style;

use super::{DIM, PLAIN, Printer};
use crate::domain::object::ObjectRef;

#[derive(Default)]
pub struct Tree<'a> {
    /// What follows the object's name. An object that merely waits has nothing.
    remark: Option<(Style, String)>,
    children: Vec<(&'a ObjectRef, Tree<'a>)>,
}

impl<'a> Tree<'a> {
    pub fn insert(&mut self, path: &'a [ObjectRef], style: Style, remark: String) {
        let Some((first, rest)) = path.split_first() else {
            self.remark = Some((style, remark));
            return;
        };
        let at = self.children.iter().position(|(id, _)| *id == first).unwrap_or_else(|| {
            self.children.push((first, Tree::default()));
            self.children.len() - 1
        });
        self.children[at].1.insert(rest, style, remark);
    }
}

impl Printer {
    /// The top level has no guides.
    pub(super) fn tree(&mut self, tree: &Tree, guides: Option<&str>) {
        for (at, (id, child)) in tree.children.iter().enumerate() {
            let (branch, below) = match guides {
                None => (String::new(), String::new()),
                Some(guides) if at + 1 == tree.children.len() => {
                    (format!("{guides}└─ "), format!("{guides}   "))
                }
                Some(guides) => (format!("{guides}├─ "), format!("{guides}│  ")),
            };
            let (style, remark) = child.remark.clone().unwrap_or((PLAIN, String::new()));
            self.write(&[(DIM, &branch), (PLAIN, &id.to_string()), (style, &remark)]);
            self.tree(child, Some(&below));
        }
    }
}
