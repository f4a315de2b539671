import { serveTasks } from '#main/system/workers/serve-tasks.ts';
import { tasks } from './tasks.ts';

await serveTasks(tasks);
