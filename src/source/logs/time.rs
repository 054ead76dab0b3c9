//! The times in a log.

use jiff::{SignedDuration, Timestamp, civil::DateTime, tz::Offset};

/// With `timestamps`, the kubelet puts a time and a space before every line. A zap console line starts
/// with a time too, and a tab.
pub fn without_kubelet_time(line: &[u8]) -> &[u8] {
    let starts_with_date = line.len() > 10 && line[0].is_ascii_digit() && line[4] == b'-' && line[10] == b'T';
    match line.iter().take(40).position(u8::is_ascii_whitespace) {
        Some(end) if starts_with_date && line[end] == b' ' => &line[end + 1..],
        _ => line,
    }
}

/// Reads `E0102 15:04:05.000000` as UTC, in the year that puts it closest to `near`.
pub fn klog_time(header: &str, near: Timestamp) -> Option<Timestamp> {
    let number = |start: usize| header.get(start..start + 2)?.parse::<i8>().ok();
    let (month, day, hour, minute, second) = (number(1)?, number(3)?, number(6)?, number(9)?, number(12)?);
    let microseconds: u32 = header.get(15..21)?.parse().ok()?;
    let near = Offset::UTC.to_datetime(near);
    let year = near.year() + i16::from((near.month() - month) / 7);
    Offset::UTC
        .to_timestamp(DateTime::new(year, month, day, hour, minute, second, microseconds as i32 * 1000).ok()?)
        .ok()
}

/// A time in words, or as a number: zap writes seconds, and klog milliseconds.
pub fn zap_time(text: &str) -> Option<Timestamp> {
    let Ok(number) = text.parse::<f64>() else { return text.parse().ok() };
    let seconds = if number > 1e11 { number / 1000.0 } else { number };
    Timestamp::from_duration(SignedDuration::try_from_secs_f64(seconds).ok()?).ok()
}
