//! Kubernetes versions, as providers write them.

/// Whether `actual` is an earlier release than `wanted`. Only the numbers that both give are compared,
/// since providers add suffixes (`v1.31.2+rke2r1`), and some leave out the patch (`1.31`).
pub fn is_earlier_version(actual: &str, wanted: &str) -> bool {
    numbers(actual)
        .zip(numbers(wanted))
        .find(|(actual, wanted)| actual != wanted)
        .is_some_and(|(actual, wanted)| actual < wanted)
}

fn numbers(version: &str) -> impl Iterator<Item = u32> {
    let release = version.trim_start_matches('v').split(['+', '-']).next().unwrap_or_default();
    release.split('.').map_while(|number| number.parse().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_numbers_that_both_give_are_compared() {
        for (actual, wanted) in [("v1.9.0", "v1.10.0"), ("1.30", "v1.31.2"), ("v1.31.1+k0s.0", "v1.31.2")] {
            assert!(is_earlier_version(actual, wanted) && !is_earlier_version(wanted, actual), "{actual}");
        }
        for (actual, wanted) in
            [("1.31", "v1.31.2"), ("v1.31.2-eks-7f9249a", "v1.31.2"), ("latest", "v1.31.2")]
        {
            assert!(!is_earlier_version(actual, wanted) && !is_earlier_version(wanted, actual), "{actual}");
        }
    }
}
