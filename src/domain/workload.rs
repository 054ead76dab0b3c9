//! What only a workload cluster shows. It never changes a diagnosis.

mod findings;
mod inspection_target;
mod nodes;
mod objects;
mod pods;
mod volumes;

pub use self::{
    inspection_target::{InspectionTarget, Topic},
    objects::{Node, Pod, WorkloadObjects},
};
