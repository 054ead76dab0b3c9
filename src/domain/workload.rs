//! What only a workload cluster shows. It never changes a diagnosis.

mod findings;
mod inspection_target;
mod objects;
mod pods;
mod volumes;

pub use self::{
    inspection_target::InspectionTarget,
    objects::{Node, Pod, Rule, WorkloadObjects},
};
