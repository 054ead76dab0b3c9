//! What a portal builds on: kubectl's columns, label selectors, sorting, and streams without repeats.

mod columns;
mod lists;
mod streams;
