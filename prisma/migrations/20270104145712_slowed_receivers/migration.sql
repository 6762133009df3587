-- AlterTable
ALTER TABLE "Node" ADD COLUMN     "refusals" JSON;
