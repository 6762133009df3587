import { graphql } from '../generated/index.ts'

export const CreateJob = graphql(`
  mutation CreateJob($job: CronJobInput!, $idempotencyKey: String!) {
    payload: createCronJob(input: { job: $job, idempotencyKey: $idempotencyKey }) { existed cronJob { id } userErrors { code field message } }
  }
`)
