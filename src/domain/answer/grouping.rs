//! Groups equal things without sorting them.

use foldhash::HashMap;

/// The groups are in the order of their first items, and keep their items' order.
pub fn group_by_key<T: Copy, K: Eq + std::hash::Hash>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(T) -> K,
) -> Vec<Vec<T>> {
    let (mut groups, mut group_numbers) = (Vec::<Vec<T>>::new(), HashMap::default());
    for item in items {
        let number = *group_numbers.entry(key(item)).or_insert(groups.len());
        match groups.get_mut(number) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups
}
