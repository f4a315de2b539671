// Loading the library through this file leaves its unused parts out of the bundle.
export { tableFromIPC } from 'apache-arrow';
