import { serveTasks } from '#main/workers/serve-tasks.ts';
import { tasks } from './tasks.ts';

await serveTasks(tasks);
