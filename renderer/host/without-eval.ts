import { z } from 'zod';

// Must run before any schema is defined. Zod would otherwise try `eval`, which the page's policy forbids.
z.config({ jitless: true });
