//! Masks the secrets that errors are known to quote.

use std::sync::LazyLock;

use regex_lite::Regex;

const MASK: &str = "[masked]";

/// In each, the group `kept` stays and the rest is masked.
const PATTERNS: [&str; 11] = [
    // A key or a certificate, even if the text ends before it does.
    r"(?s)-----BEGIN [A-Z ]+-----.*?(-----END [A-Z ]+-----|$)",
    r"(?i)(?<kept>\b(bearer|basic) +)[\w.~+/=-]{8,}",
    r"(?<kept>://)[^/\s@]+@",
    // Signatures and tokens in a URL's query go by many names.
    r#"(?<kept>://[^\s"'?]*\?)[^\s"']+"#,
    // `password=x`, `"token":"x"`, `--certificate-key x`, and `password: x`.
    r#"(?i)(?<kept>(password|passwd|secret|token|key|credentials?)[\\"']*=[\\"']*)[^\s"'\\,;&]+"#,
    r#"(?i)(?<kept>(password|passwd|secret|token|key|credentials?)\\*["']: *\\*["'])[^"']+"#,
    r#"(?i)(?<kept>--[a-z-]*(password|secret|token|key) +|(password|passwd|client_?secret|(api|access|secret)[_-]?key|[a-z_-]token): +)["']?[^\s,;]+"#,
    // A bootstrap token, a JWT, and the keys of AWS, GitHub and Google.
    r"\b[a-z0-9]{6}\.[a-z0-9]{16}\b",
    r"\beyJ[\w-]+\.[\w-]+(\.[\w-]+)?",
    r"\b((AKIA|ASIA)[A-Z0-9]{16}|gh[pousr]_\w{20,}|AIza[\w-]{30,}|ya29\.[\w.-]+)",
    // Any long run of base64 or hex.
    r"[A-Za-z0-9+]{20,}[A-Za-z0-9+/]{20,}={0,2}",
];

/// `token: x` is as often prose, as in "failed to get token: timeout", so there the value has to look like one.
const AFTER_A_COLON: &str = r#"(?i)(?<kept>\b(token|secret|key): +["']?)[\w.+=-]*\d[\w.+=-]{7,}"#;

pub fn mask_secrets(text: &str) -> String {
    static REGEXES: LazyLock<Vec<Regex>> = LazyLock::new(|| {
        PATTERNS
            .into_iter()
            .chain([AFTER_A_COLON])
            .map(|pattern| Regex::new(pattern).expect("the patterns are valid"))
            .collect()
    });
    let replacement = format!("${{kept}}{MASK}");
    REGEXES.iter().fold(text.into(), |text, regex| regex.replace_all(&text, &replacement).into_owned())
}
