//! Lists that are kept for long, in no more memory than they need.

/// Moves the items to a new block. Shrinking the old one would not do: mimalloc keeps it if half is still in use.
pub fn fitted<T>(mut items: Vec<T>) -> Box<[T]> {
    let mut exact = Vec::with_capacity(items.len());
    exact.append(&mut items);
    exact.into()
}
